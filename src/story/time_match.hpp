#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "speech/envelope.hpp"
#include "words/textgrid.hpp"

/// How well word times foretell where a sound is quiet. All is in frames from the start of the sound.
namespace cocktail::story {

inline constexpr int kFramesPerSecond = speech::kLevelsPerSecond;

/// The frame at a time, or `frames` if that comes first.
size_t frame_at(double seconds, size_t frames);

/// Correlations between expected pauses and the sound's quietness.
struct Match {
  /// With the times as they are, give or take a quarter of a second.
  double as_given = -1;
  /// With the times moved by `shift_s`, the best of all shifts up to 5 s either way.
  double shifted = -1;
  double shift_s = 0;
};

class TimeMatcher {
 public:
  /// `quietness` has a value for each frame.
  TimeMatcher(std::span<const words::Interval> words, std::vector<double> quietness);

  /// Compares the frames from `first` up to `last`.
  Match match(size_t first, size_t last) const;

 private:
  /// With these sums at hand, each of the hundreds of shifts costs only a dot product.
  struct Series {
    explicit Series(std::vector<double> all);

    std::vector<double> values;
    /// For each i, the sum of the first i values and that of their squares.
    std::vector<Eigen::Array2d> sums = {{0, 0}};
  };

  /// Pearson's, or 0 if either is constant.
  double correlation(int64_t first, int64_t count, int64_t lag) const;

  Series expected_;
  Series quietness_;
};

}  // namespace cocktail::story
