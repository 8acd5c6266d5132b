#include "story/time_match.hpp"

#include <algorithm>
#include <cmath>

namespace cocktail::story {
namespace {

constexpr size_t kEdgeFrames = 2;
constexpr double kAtEdge = 0.6;
constexpr int64_t kNearFrames = 12;
constexpr int64_t kFarFrames = 5 * kFramesPerSecond;

double seconds_per_letter(const words::Interval& word) {
  return (word.end_s - word.start_s) / static_cast<double>(word.text.size() + 1);
}

/// Pearson's, or 0 if either is constant.
double correlation(std::span<const double> x, std::span<const double> y) {
  const auto n = static_cast<double>(x.size());
  double sum_x = 0;
  double sum_y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    sum_x += x[i];
    sum_y += y[i];
    xx += x[i] * x[i];
    yy += y[i] * y[i];
    xy += x[i] * y[i];
  }
  const double spread = (xx - sum_x * sum_x / n) * (yy - sum_y * sum_y / n);
  return spread > 1e-6 ? (xy - sum_x * sum_y / n) / std::sqrt(spread) : 0;
}

}  // namespace

size_t frame_at(double seconds, size_t frames) {
  return std::min<size_t>(std::llrint(seconds * kFramesPerSecond), frames);
}

std::vector<double> expected_pauses(std::span<const words::Interval> words, size_t frames) {
  std::vector<double> paces(words.size());
  std::ranges::transform(words, paces.begin(), seconds_per_letter);
  std::ranges::sort(paces);
  const double usual_pace = paces[paces.size() / 2];

  std::vector<double> expected(frames, 1);
  for (const words::Interval& word : words) {
    std::fill(expected.begin() + frame_at(word.start_s, frames),
              expected.begin() + frame_at(word.end_s, frames),
              std::max(0.0, 1 - usual_pace / seconds_per_letter(word)));
  }
  for (const words::Interval& word : words) {
    for (const size_t edge : {frame_at(word.start_s, frames), frame_at(word.end_s, frames)}) {
      for (size_t frame = edge - std::min(edge, kEdgeFrames); frame < std::min(frames, edge + kEdgeFrames);
           ++frame) {
        expected[frame] = std::max(expected[frame], kAtEdge);
      }
    }
  }
  return expected;
}

Match match_pauses(std::span<const double> expected, std::span<const double> quietness, size_t first,
                   size_t last) {
  Match match;
  for (int64_t lag = -kFarFrames; lag <= kFarFrames; lag += 2) {
    // Frames that the lag moves out of the sound are left out.
    const int64_t begin = std::max(static_cast<int64_t>(first), -lag);
    const int64_t end = std::min<int64_t>(static_cast<int64_t>(last), std::ssize(quietness) - lag);
    if (end <= begin) continue;
    const double r =
        correlation(expected.subspan(begin, end - begin), quietness.subspan(begin + lag, end - begin));
    if (std::abs(lag) <= kNearFrames) match.as_given = std::max(match.as_given, r);
    if (r <= match.shifted) continue;
    match.shifted = r;
    match.shift_s = static_cast<double>(lag) / kFramesPerSecond;
  }
  return match;
}

}  // namespace cocktail::story
