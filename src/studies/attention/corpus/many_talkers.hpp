#pragma once

#include "studies/attention/corpus/material.hpp"
#include "studies/attention/settings.hpp"

namespace cocktail::attention {

/// Prepares the talkers of `attention.corpus`, and draws trials among those who are not trained on.
Material corpus_material(const Settings& settings, RandomKey key, engine::Planner& planner);

}  // namespace cocktail::attention
