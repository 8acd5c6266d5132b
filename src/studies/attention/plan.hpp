#pragma once

#include "core/random.hpp"
#include "engine/planner.hpp"
#include "studies/attention/settings.hpp"

namespace cocktail::attention {

inline const std::string kGroup = "/attention";

/// Adds the study's tasks, which refer to the settings, and publishes their results.
void plan_tasks(const Settings& settings, RandomKey key, engine::Planner& planner);

}  // namespace cocktail::attention
