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

/// For each frame, from 0 to 1, how surely the times put a pause there: between words, at their edges, and
/// within those that last longer than their letters need. The last two serve for times without gaps.
std::vector<double> expected_pauses(std::span<const words::Interval> words, size_t frames) {
  std::vector<float> paces(words.size());
  std::ranges::transform(words, paces.begin(), seconds_per_letter);
  const double usual_pace = speech::quantile(paces, 0.5);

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

}  // namespace

size_t frame_at(double seconds, size_t frames) {
  return std::min<size_t>(std::llrint(seconds * kFramesPerSecond), frames);
}

TimeMatcher::Series::Series(std::vector<double> all) : values(std::move(all)) {
  for (const double value : values)
    sums.push_back((sums.back() + Eigen::Array2d(value, value * value)).eval());
}

TimeMatcher::TimeMatcher(std::span<const words::Interval> words, std::vector<double> quietness)
    : expected_(expected_pauses(words, quietness.size())), quietness_(std::move(quietness)) {}

double TimeMatcher::correlation(int64_t first, int64_t count, int64_t lag) const {
  const Eigen::Array2d x = expected_.sums[first + count] - expected_.sums[first];
  const Eigen::Array2d y = quietness_.sums[first + lag + count] - quietness_.sums[first + lag];
  const double xy = Eigen::VectorXd::Map(&expected_.values[first], count)
                        .dot(Eigen::VectorXd::Map(&quietness_.values[first + lag], count));
  const auto n = static_cast<double>(count);
  const double spread = (x[1] - x[0] * x[0] / n) * (y[1] - y[0] * y[0] / n);
  return spread > 1e-6 ? (xy - x[0] * y[0] / n) / std::sqrt(spread) : 0;
}

Match TimeMatcher::match(size_t first, size_t last) const {
  Match match;
  for (int64_t lag = -kFarFrames; lag <= kFarFrames; lag += 2) {
    // Frames that the lag moves out of the sound are left out.
    const int64_t begin = std::max(static_cast<int64_t>(first), -lag);
    const int64_t end = std::min<int64_t>(static_cast<int64_t>(last), std::ssize(quietness_.values) - lag);
    if (end <= begin) continue;
    const double r = correlation(begin, end - begin, lag);
    if (std::abs(lag) <= kNearFrames) match.as_given = std::max(match.as_given, r);
    if (r <= match.shifted) continue;
    match.shifted = r;
    match.shift_s = static_cast<double>(lag) / kFramesPerSecond;
  }
  return match;
}

}  // namespace cocktail::story
