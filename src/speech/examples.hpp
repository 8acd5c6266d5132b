#pragma once

#include <array>
#include <vector>

#include "core/random.hpp"

/// Fresh training mixtures of many talkers.
namespace cocktail::speech {

/// A stretch of a talker's speech.
struct Excerpt {
  int64_t talker;
  /// Among those of the recipe.
  size_t speed;
  /// Its first sample, within all of the talker's speech.
  int64_t start;
  /// Its RMS level, where 1 is that of each of two talkers at 0 dB.
  double level = 1;
};

struct Example {
  Excerpt target;
  /// Other speech of the target, at the same speed. The two never overlap.
  Excerpt cue;
  std::vector<Excerpt> maskers;
  /// The level of steady noise, which is often 0.
  double noise_level = 0;
  bool cued = true;
};

struct Recipe {
  /// For each speed, the samples of speech that fill a clip.
  std::vector<int64_t> excerpt_samples;
  /// The ratio of the first target to all its maskers together is uniform between these.
  double min_tmr_db = 0;
  double max_tmr_db = 0;
  /// The chance of a second masking talker, and then of each further one.
  double further_talkers = 0;
  /// The shares of examples that have noise, and that have no cue.
  double noise = 0;
  double uncued = 0;
};

class ExampleDrawer {
 public:
  /// `lengths` are in samples. There must be two talkers or more, each with room for two excerpts at some
  /// speed.
  ExampleDrawer(std::vector<int64_t> lengths, Recipe recipe);

  /// Two examples of one mixture, in which the first two talkers take turns as the target. Their gradients
  /// differ only through the cue, which makes the gates learn much sooner.
  ///
  /// Talkers come up in proportion to the square root of their lengths, so that neither those with hours of
  /// speech nor those with seconds dominate.
  std::array<Example, 2> draw(RandomKey key) const;

 private:
  int64_t draw_talker(Random& random) const;
  /// Two excerpts of one talker, at one speed.
  std::pair<Excerpt, Excerpt> draw_excerpts(int64_t talker, Random& random) const;

  std::vector<int64_t> lengths_;
  Recipe recipe_;
  std::vector<double> cumulative_weights_;
};

}  // namespace cocktail::speech
