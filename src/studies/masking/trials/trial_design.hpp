#pragma once

#include "studies/masking/design.hpp"

namespace cocktail::masking {

/// Reads the table of `settings.trials` and its recordings, and refuses by row what cannot be measured.
Design read_trials(engine::Planner& planner, const Settings& settings);

}  // namespace cocktail::masking
