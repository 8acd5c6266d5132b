#pragma once

#include "speech/cued_trials.hpp"
#include "studies/attention/corpus/corpus.hpp"
#include "studies/attention/corpus/material.hpp"
#include "studies/attention/corpus/sexes.hpp"

namespace cocktail::attention {

/// The talkers of one role who have enough speech for a target and a cue.
struct PreparedTalkers {
  std::vector<std::string> names;
  std::vector<Corpus> corpora;
  /// Unless they are for training.
  std::vector<speech::TestTalker> clips;
  /// Only for test talkers, and if they are known.
  std::vector<Sex> sexes;
};

/// Fills in the material's scenes. The target of each trial is the first source of that trial in
/// `material.trials`.
void add_scenes(const std::vector<Scene>& scenes, const PreparedTalkers& test, RandomKey key,
                engine::Planner& planner, Material& material);

}  // namespace cocktail::attention
