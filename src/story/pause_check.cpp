#include "story/pause_check.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "core/errors.hpp"

namespace cocktail::story {
namespace {

constexpr int kFramesPerSecond = 50;
/// Levels are taken over 140 ms, so that the closure of a stop consonant is no pause.
constexpr size_t kSmoothedFrames = 7;
constexpr size_t kShortestPauseFrames = 5;
constexpr size_t kFewestPauses = 4;
constexpr double kHighPassHz = 200;
/// How far under the speech the background lies: a steady sound, a noisy recording, and all that is needed.
constexpr double kSteadyDb = 3;
constexpr double kNoisyDb = 15;
constexpr double kDeepestDb = 30;

/// For each frame, 0 or 1.
using Flags = std::vector<uint8_t>;

/// The level of each frame in dB, without the hum and rumble that would fill its pauses.
std::vector<double> levels_of(std::span<const float> samples, int rate_hz) {
  std::vector<double> energy(samples.size() * kFramesPerSecond / rate_hz);
  const double pole = std::exp(-2 * std::numbers::pi * kHighPassHz / rate_hz);
  double filtered = 0;
  for (size_t frame = 0, i = 1; frame < energy.size(); ++frame) {
    for (const size_t end = (frame + 1) * rate_hz / kFramesPerSecond; i < end; ++i) {
      filtered = pole * filtered + samples[i] - samples[i - 1] + 1e-20;  // Never subnormal, which is slow.
      energy[frame] += filtered * filtered;
    }
  }
  std::vector<double> levels_db(energy.size());
  for (size_t frame = 0; frame < energy.size(); ++frame) {
    const auto first = energy.begin() + (frame - std::min(frame, kSmoothedFrames / 2));
    const auto last = energy.begin() + std::min(energy.size(), frame + kSmoothedFrames / 2 + 1);
    levels_db[frame] = 10 * std::log10(std::reduce(first, last) + 1e-30);
  }
  return levels_db;
}

/// Clears the runs of flags that are too short for a pause, and counts the others.
size_t keep_long_runs(Flags& flags) {
  size_t runs = 0;
  for (auto begin = flags.begin(); begin != flags.end();) {
    const auto end = std::find(begin, flags.end(), 0);
    if (static_cast<size_t>(end - begin) >= kShortestPauseFrames) {
      ++runs;
    } else {
      std::fill(begin, end, 0);
    }
    begin = std::find(end, flags.end(), 1);
  }
  return runs;
}

double share_of(const Flags& flags) {
  return static_cast<double>(std::ranges::count(flags, 1)) / static_cast<double>(flags.size());
}

/// The levels of a recording's background and speech.
struct Range {
  double low_db;
  double high_db;

  double depth_db() const { return high_db - low_db; }
};

Range range_of(std::span<const double> levels_db) {
  std::vector<double> sorted(levels_db.begin(), levels_db.end());
  std::ranges::sort(sorted);
  const double high_db = sorted[sorted.size() * 80 / 100];
  return {std::max(sorted[sorted.size() * 3 / 100], high_db - kDeepestDb), high_db};
}

/// The chance that a frame between words is quieter than one within a word: 1 if all are, and 0.5 for times
/// that have nothing to do with the sound.
double chance_quieter(std::span<const double> levels_db, const Flags& between) {
  std::vector<size_t> order(levels_db.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t frame) { return levels_db[frame]; });
  double gaps = 0;
  double quieter = 0;
  for (const size_t frame : order) {
    gaps += between[frame];
    if (between[frame] == 0) quieter += gaps;
  }
  return quieter / (gaps * (static_cast<double>(order.size()) - gaps));
}

}  // namespace

void check_pauses(const words::Transcript& transcript, std::span<const float> samples, int rate_hz,
                  const std::string& audio) {
  const std::vector<double> all_levels = levels_of(samples, rate_hz);
  const auto frame_at = [&](double seconds) {
    return std::min<size_t>(std::llrint(seconds * kFramesPerSecond), all_levels.size());
  };
  // Only the time from the first word to the last counts, since a transcript may cover a part of its
  // recording.
  const size_t first = frame_at(transcript.words.front().start_s);
  const size_t last =
      frame_at(std::ranges::max_element(transcript.words, {}, &words::Interval::end_s)->end_s);
  if (first == last) return;
  const auto levels_db = std::span(all_levels).subspan(first, last - first);
  Flags between(levels_db.size(), 1);
  for (const words::Interval& word : transcript.words) {
    std::fill(between.begin() + (frame_at(word.start_s) - first),
              between.begin() + (frame_at(word.end_s) - first), 0);
  }
  const Range range = range_of(levels_db);
  if (range.depth_db() < kSteadyDb) return;
  Flags quiet(levels_db.size());
  std::ranges::transform(levels_db, quiet.begin(),
                         [&](double level) { return level < range.low_db + range.depth_db() / 10; });
  const double untimed = share_of(between);
  if (keep_long_runs(between) < kFewestPauses || keep_long_runs(quiet) < kFewestPauses) return;
  const bool full = untimed <= std::clamp(2 * share_of(quiet), 0.25, 0.6);

  // Either sign alone is innocent. Words that are left out make the gaps loud, and a recogniser that draws
  // its words out covers the pauses.
  double covered = 0;
  for (size_t frame = 0; frame < quiet.size(); ++frame) covered += quiet[frame] > between[frame] ? 1 : 0;
  covered /= static_cast<double>(std::ranges::count(quiet, 1));
  // Unrelated words cover as much of the pauses as of all the time. In noise, weak sounds pass for pauses
  // too.
  const bool words_in_pauses = covered / (1 - untimed) > (range.depth_db() < kNoisyDb ? 0.8 : 0.7);
  const bool loud_gaps = chance_quieter(levels_db, between) < 0.66;
  if (!full || !words_in_pauses || !loud_gaps) return;
  throw UserError(
      transcript.source,
      fmt::format("its pauses do not match those of {}: words lie in {:.0f}% of that recording's pauses, "
                  "and there is speech between the words; give the times of this very recording, "
                  "uncut and unshifted",
                  audio, 100 * covered));
}

}  // namespace cocktail::story
