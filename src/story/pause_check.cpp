#include "story/pause_check.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "core/errors.hpp"
#include "story/time_match.hpp"

namespace cocktail::story {
namespace {

/// Levels are taken over 140 ms, so that the closure of a stop consonant is no pause.
constexpr size_t kSmoothedFrames = 7;
constexpr size_t kShortestPauseFrames = 5;
constexpr size_t kFewestPauses = 4;
constexpr double kHighPassHz = 200;
/// How far under the speech the background lies: a steady sound, a noisy recording, and all that is needed.
constexpr double kSteadyDb = 3;
constexpr double kNoisyDb = 15;
constexpr double kDeepestDb = 30;
constexpr size_t kStretchFrames = size_t{20} * kFramesPerSecond;

/// For each frame, 0 or 1.
using Flags = std::vector<uint8_t>;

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

double share_of(std::span<const uint8_t> flags) {
  return static_cast<double>(std::ranges::count(flags, 1)) / static_cast<double>(flags.size());
}

/// The levels of a recording's background and speech.
struct Range {
  double low_db;
  double high_db;

  double depth_db() const { return high_db - low_db; }
};

Range range_of(std::span<const float> levels_db) {
  const double high_db = speech::quantile(levels_db, 0.8);
  return {std::max<double>(speech::quantile(levels_db, 0.03), high_db - kDeepestDb), high_db};
}

/// The chance that a frame between words is quieter than one within a word: 1 if all are, and 0.5 for times
/// that have nothing to do with the sound.
double chance_quieter(std::span<const float> levels_db, const Flags& between) {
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

/// A transcript beside its recording. Only the time from the first word to the last counts, since a
/// transcript may cover a part of its recording.
class PauseCheck {
 public:
  PauseCheck(const words::Transcript& transcript, std::span<const float> levels_db, const std::string& audio)
      : transcript_(transcript), audio_(audio), levels_db_(levels_db) {
    const size_t frames = levels_db_.size();
    first_ = frame_at(transcript.words.front().start_s, frames);
    last_ = frame_at(std::ranges::max(transcript.words, {}, &words::Interval::end_s).end_s, frames);
    between_.assign(last_ - first_, 1);
    for (const words::Interval& word : transcript.words) {
      std::fill(between_.begin() + (frame_at(word.start_s, frames) - first_),
                between_.begin() + (frame_at(word.end_s, frames) - first_), 0);
    }
  }

  void run() const {
    if (first_ == last_) return;
    const Range range = range_of(timed_levels());
    if (range.depth_db() < kSteadyDb) return;
    Flags quiet(between_.size());
    std::ranges::transform(timed_levels(), quiet.begin(),
                           [&](double level) { return level < range.low_db + range.depth_db() / 10; });
    if (keep_long_runs(quiet) < kFewestPauses) return;
    const double most_untimed = std::clamp(2 * share_of(quiet), 0.25, 0.6);
    if (share_of(between_) > most_untimed) return;  // These are the times of only some words.

    Flags gaps = between_;
    const bool has_gaps = keep_long_runs(gaps) >= kFewestPauses;
    if (has_gaps) check_gaps(gaps, quiet, range);
    if (between_.size() < kStretchFrames) return;

    std::vector<double> quietness(levels_db_.size());
    std::ranges::transform(levels_db_, quietness.begin(), [&](double level) {
      return range.high_db - std::clamp(level, range.low_db, range.high_db);
    });
    const TimeMatcher matcher(transcript_.words, std::move(quietness));
    const Match whole = check_shift(matcher, first_, last_);
    // Stretches overlap by half or more, and the last ends with the words.
    const size_t room = between_.size() - kStretchFrames;
    const size_t steps = 2 * room / kStretchFrames + 1;
    for (size_t step = 0; step <= steps; ++step) {
      const size_t offset = room * step / steps;
      if (share_of(std::span(between_).subspan(offset, kStretchFrames)) > most_untimed) continue;
      check_shift(matcher, first_ + offset, first_ + offset + kStretchFrames);
    }
    // Another recording's times fit at no shift. Right ones reach 0.15 or more, even in noise.
    if (!has_gaps && room >= kStretchFrames && range.depth_db() >= kNoisyDb && whole.as_given < 0.1)
      refuse("neither the words' edges nor the long words lie at that recording's pauses");
  }

 private:
  std::span<const float> timed_levels() const { return levels_db_.subspan(first_, last_ - first_); }

  /// Either sign alone is innocent. Words that are left out make the gaps loud, and a recogniser that draws
  /// its words out covers the pauses.
  void check_gaps(const Flags& gaps, const Flags& quiet, Range range) const {
    double covered = 0;
    for (size_t frame = 0; frame < quiet.size(); ++frame) covered += quiet[frame] > gaps[frame] ? 1 : 0;
    covered /= static_cast<double>(std::ranges::count(quiet, 1));
    // Unrelated words cover as much of the pauses as of all the time. In noise, weak sounds pass for pauses
    // too.
    const bool words_in_pauses =
        covered / (1 - share_of(between_)) > (range.depth_db() < kNoisyDb ? 0.8 : 0.7);
    const bool loud_gaps = chance_quieter(timed_levels(), gaps) < 0.66;
    if (!words_in_pauses || !loud_gaps) return;
    refuse(
        fmt::format("words lie in {:.0f}% of that recording's pauses, and there is speech between the words",
                    100 * covered));
  }

  /// By chance, some shift beats rough but right times by up to 0.12 in one stretch, and by less in more
  /// time.
  Match check_shift(const TimeMatcher& matcher, size_t first, size_t last) const {
    const Match match = matcher.match(first, last);
    const double margin = std::max(0.1, 0.2 * std::sqrt(kStretchFrames / static_cast<double>(last - first)));
    if (match.shifted < match.as_given + std::max(margin, match.as_given)) return match;
    refuse(fmt::format("from {} to {} s the words fit far better {:.1f} s {}", first / kFramesPerSecond,
                       last / kFramesPerSecond, std::abs(match.shift_s),
                       match.shift_s < 0 ? "earlier" : "later"));
  }

  [[noreturn]] void refuse(const std::string& sign) const {
    throw UserError(transcript_.source,
                    fmt::format("its pauses do not match those of {}: {}; give the times of this very "
                                "recording, uncut and unshifted",
                                audio_, sign));
  }

  const words::Transcript& transcript_;
  const std::string& audio_;
  std::span<const float> levels_db_;
  size_t first_;
  size_t last_;
  /// The frames from `first_` to `last_` that no word covers.
  Flags between_;
};

}  // namespace

std::vector<float> levels_of(std::span<const float> samples, int rate_hz) {
  const auto pole = static_cast<float>(std::exp(-2 * std::numbers::pi * kHighPassHz / rate_hz));
  const std::vector<float> energy =
      speech::filtered_energies(samples, rate_hz, {.b0 = 1, .b1 = -1, .a1 = -pole});
  std::vector<float> levels_db(energy.size());
  for (size_t frame = 0; frame < energy.size(); ++frame) {
    const auto first = energy.begin() + (frame - std::min(frame, kSmoothedFrames / 2));
    const auto last = energy.begin() + std::min(energy.size(), frame + kSmoothedFrames / 2 + 1);
    levels_db[frame] = 10 * std::log10(std::reduce(first, last));
  }
  return levels_db;
}

void check_pauses(const words::Transcript& transcript, std::span<const float> levels_db,
                  const std::string& audio) {
  PauseCheck(transcript, levels_db, audio).run();
}

}  // namespace cocktail::story
