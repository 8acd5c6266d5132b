#pragma once

#include <array>

#include "engine/planner.hpp"
#include "studies/masking/masks/stimulus.hpp"
#include "studies/masking/settings.hpp"
#include "words/checklist.hpp"

namespace cocktail::masking {

/// A stimulus whose files have been read and checked.
struct Stories {
  std::array<engine::TaskId, 2> sounds;
  /// Mapped once, so that a rank's tasks share the pages. Their spectra are left empty.
  std::array<Recording, 2> recordings;
  words::StoryPair transcripts;
};

/// Decodes or speaks both stories into task files at 16 kHz, and reads their word times.
Stories prepare_stories(engine::Planner& planner, const StimulusSettings& stimulus, const Grid& grid);

}  // namespace cocktail::masking
