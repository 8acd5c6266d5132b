#pragma once

#include "engine/planner.hpp"
#include "speech/mixtures.hpp"

namespace cocktail::attention {

/// Whom a network is trained on. They are the first of a training task's inputs "corpus".
struct TrainingTalkers {
  std::vector<std::string> names;
  /// Only for a pair, whose clips are divided between training and tests. A corpus divides its talkers.
  std::optional<speech::Split> split;
};

/// The speech on which networks are trained and tested: a pair of talkers, or a corpus of many.
struct Material {
  TrainingTalkers talkers;
  /// The prepared talkers that `validation` refers to, and those that `trials` refers to.
  std::vector<engine::TaskId> training_inputs;
  std::vector<engine::TaskId> test_inputs;
  speech::MixtureTable validation{2};
  speech::MixtureTable trials{2};
  /// For /attention.
  store::Dataset description;

  /// Each trial's target and cue, which are the same in all scenes, and then each scene's maskers.
  speech::MixtureTable scene_targets{1};
  std::vector<speech::MixtureTable> scenes;
  /// The test talkers, and then the sounds of scenes that have their own.
  std::vector<engine::TaskId> scene_inputs;
  store::Dataset scene_description;
};

}  // namespace cocktail::attention
