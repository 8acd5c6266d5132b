#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"

/// Which clips are mixed, in training and in tests.
namespace cocktail::speech {

struct ClipId {
  int64_t talker;
  int64_t clip;
};

/// A row for each mixture, with the clip of each of its sources.
struct MixtureTable {
  size_t sources;
  std::vector<ClipId> clips;
  /// For each of those, other speech of its talker. It is empty if the network knows the talkers already.
  std::vector<ClipId> cues;

  size_t size() const { return clips.size() / sources; }
  std::span<const ClipId> operator[](size_t row) const {
    return std::span(clips).subspan(row * sources, sources);
  }
  /// Up to `count` rows.
  MixtureTable rows(size_t first, size_t count) const;
  std::string hash() const;
};

/// Deals the numbers below a count, from one shuffled deck after another.
class Deck {
 public:
  Deck(int64_t count, RandomKey key) : count_(count), key_(key) {}

  int64_t deal();

 private:
  int64_t count_;
  RandomKey key_;
  int64_t dealt_ = 0;
  std::vector<int64_t> order_;
};

/// How each talker's clips are used: the first for enrolment, the last `test` for testing, the `validation`
/// before those for choosing settings, and the rest for training.
struct Split {
  /// For each talker.
  std::vector<int64_t> clips;
  int64_t validation;
  int64_t test;

  static constexpr int64_t kFirstTraining = 1;
  int64_t training(size_t talker) const { return first_validation(talker) - kFirstTraining; }
  int64_t first_validation(size_t talker) const { return first_test(talker) - validation; }
  int64_t first_test(size_t talker) const { return clips[talker] - test; }
};

/// Mixtures of all talkers, in which source i is talker i. Each test clip is in one of them.
MixtureTable draw_test_trials(const Split& split, RandomKey key);
/// The same of the validation clips.
MixtureTable draw_validation_trials(const Split& split, RandomKey key);

/// Mixtures of all talkers' training clips, whose first source is the target. The talkers take turns at that,
/// and each one's clips come round in a new order each time, as targets and as maskers.
MixtureTable draw_examples(const Split& split, int64_t count, RandomKey key);

}  // namespace cocktail::speech
