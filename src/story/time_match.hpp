#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "words/textgrid.hpp"

/// How well word times foretell where a sound is quiet. All is in frames from the start of the sound.
namespace cocktail::story {

inline constexpr int kFramesPerSecond = 50;

/// The frame at a time, or `frames` if that comes first.
size_t frame_at(double seconds, size_t frames);

/// For each frame, from 0 to 1, how surely the times put a pause there: between words, at their edges, and
/// within those that last longer than their letters need. The last two serve for times without gaps.
std::vector<double> expected_pauses(std::span<const words::Interval> words, size_t frames);

/// Correlations between expected pauses and the sound's quietness.
struct Match {
  /// With the times as they are, give or take a quarter of a second.
  double as_given = -1;
  /// With the times moved by `shift_s`, the best of all shifts up to 5 s either way.
  double shifted = -1;
  double shift_s = 0;
};

/// Compares the frames from `first` up to `last`.
Match match_pauses(std::span<const double> expected, std::span<const double> quietness, size_t first,
                   size_t last);

}  // namespace cocktail::story
