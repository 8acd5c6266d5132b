#pragma once

#include "studies/attention/corpus/material.hpp"
#include "studies/attention/settings.hpp"

namespace cocktail::attention {

/// Prepares two talkers without the speech that both have, such as an announcement, and divides their clips.
/// Refuses talkers who share more than that or have too little speech, and says what was left out.
Material pair_material(const Settings& settings, const Pair& pair, RandomKey key, engine::Planner& planner);

}  // namespace cocktail::attention
