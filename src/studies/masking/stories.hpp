#pragma once

#include <array>

#include "engine/planner.hpp"
#include "studies/masking/settings.hpp"
#include "studies/masking/stimulus.hpp"
#include "words/checklist.hpp"

namespace cocktail::masking {

/// A stimulus whose files have been read and checked.
struct Stories {
  std::array<engine::TaskId, 2> sounds;
  words::StoryPair transcripts;
};

/// Decodes or speaks both stories into task files at 16 kHz, and reads their word times.
Stories prepare_stories(engine::Planner& planner, const StimulusSettings& stimulus, const Grid& grid);

/// Maps the file of one of those tasks. The spectrum is left empty.
Recording open_recording(const store::Reader& sound);

}  // namespace cocktail::masking
