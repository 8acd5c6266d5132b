#pragma once

#include "core/random.hpp"
#include "studies/attention/corpus.hpp"

namespace cocktail::attention {

/// A clip of each talker.
using ClipPair = std::array<int64_t, 2>;

/// How each talker's clips are used: the first for enrolment, the last `test` for testing, the rest for
/// training.
struct Split {
  ClipPair clips;
  int64_t test;

  static constexpr int64_t kFirstTraining = 1;
  int64_t training(size_t talker) const { return clips[talker] - test - kFirstTraining; }
  int64_t first_test(size_t talker) const { return clips[talker] - test; }
};

/// Refuses too little speech.
Split split_clips(const Settings& settings, const std::array<Corpus, 2>& corpora);

/// Pairs the test clips at random, each in one trial.
std::vector<ClipPair> draw_trials(const Split& split, RandomKey key);

/// (step, 3, batch): for each example, which talker is the target, sp1's clip and sp2's clip. Targets
/// alternate, and each talker's clips come round in a new order each time, as targets and as maskers.
std::vector<int64_t> draw_batches(const Split& split, const PhaseSettings& phase, RandomKey key);

}  // namespace cocktail::attention
