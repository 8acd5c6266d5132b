#pragma once

#include "engine/planner.hpp"
#include "studies/masking/masks/sounds.hpp"
#include "words/trial_table.hpp"

namespace cocktail::masking {

/// Decodes the trials' files into task files at 16 kHz. A pair lasts as long as its target, and keeps the
/// ratio of its levels. Trials that have the same files share a pair. `table` names their source.
Sounds prepare_trial_sounds(engine::Planner& planner, std::span<const words::Trial> trials,
                            const std::string& table);

}  // namespace cocktail::masking
