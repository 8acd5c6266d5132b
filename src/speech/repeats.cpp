// The search seeds and extends, as BLAST does for genes: two frames with the same key suggest an alignment,
// which is then followed in both directions for as long as the frames' detail goes on agreeing.
#include "speech/repeats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/thread_pool.hpp"

namespace cocktail::speech {
namespace {

/// Keys change slowly, so every second frame is enough to index.
constexpr int kIndexStep = 2;
/// Of the frames with one key, only the first few are tried. That bounds the work, however often a sound
/// recurs.
constexpr int kMostSeeds = 4;
/// A seed is aligned on the frames within this many of it.
constexpr int kAlignedFrames = 8;
/// A frame is always like its neighbours.
constexpr int kLeastDelay = 32;

/// Of 32 bits of detail, a copy has 1 to 7 different, and other speech about 16.
constexpr int kNeutralDistance = 10;
/// The cosine between the slopes of their levels. It tells a copy from one steady sound under another
/// envelope.
constexpr double kLeastLikeness = 0.7;
constexpr int kSteepestDb = 10;
/// An extension ends when its score has fallen this far below its best.
constexpr int kDropOff = 60;
/// A repeat has so many active frames, which is about a second of speech, and such a score. Or it is nearly
/// all of a shorter recording, and scores as much for each frame.
constexpr int64_t kFewestFrames = 48;
constexpr int64_t kLeastScore = 190;
constexpr double kNearlyAll = 0.8;

/// The ends of a repeat are uncertain by this many frames.
constexpr int64_t kMargin = 4;
/// Less speech than this, beside a repeat, is part of it that was missed.
constexpr double kLeftoverSeconds = 0.3;

struct Entry {
  uint32_t key;
  int32_t recording;
  int32_t frame;

  auto operator<=>(const Entry&) const = default;
};

std::vector<Entry> index_of(std::span<const Signature> recordings) {
  std::vector<Entry> index;
  for (int32_t recording = 0; recording < std::ssize(recordings); ++recording) {
    const Signature& frames = recordings[recording];
    for (int32_t frame = 0; frame < std::ssize(frames); frame += kIndexStep) {
      if (frames[frame].active != 0) index.push_back({frames[frame].key, recording, frame});
    }
  }
  std::ranges::sort(index);
  return index;
}

/// Above 0 for frames that are alike. What two pauses hold says nothing either way.
int score_of(const Frame& first, const Frame& second) {
  if (first.active == 0 && second.active == 0) return 0;
  return kNeutralDistance - std::popcount(first.detail ^ second.detail);
}

/// Consecutive pairs of frames.
struct Run {
  int64_t frames = 0;
  /// The pairs in which both are.
  int64_t active = 0;
  int64_t score = 0;
};

/// Pairs frame i of a recording with frame i + shift of a source.
struct Alignment {
  bool holds(int64_t frame) const {
    return frame >= 0 && frame < std::ssize(own) && frame + shift >= 0 && frame + shift < std::ssize(source);
  }

  int64_t score_around(int64_t centre) const {
    int64_t score = 0;
    for (int64_t frame = centre - kAlignedFrames; frame <= centre + kAlignedFrames; ++frame)
      score += holds(frame) ? score_of(own[frame], source[frame + shift]) : 0;
    return score;
  }

  /// The run with the best score from `frame` on, in the direction `step`, and not below `lowest`.
  Run extend(int64_t frame, int step, int64_t lowest = 0) const {
    Run best;
    for (Run run; frame >= lowest && holds(frame) && run.score > best.score - kDropOff; frame += step) {
      run.frames += 1;
      run.active += own[frame].active & source[frame + shift].active;
      run.score += score_of(own[frame], source[frame + shift]);
      if (run.score > best.score) best = run;
    }
    return best;
  }

  /// Whether the levels rise and fall together from `begin` up to `end`.
  bool moves_alike(int64_t begin, int64_t end) const {
    double product = 0, own_squares = 0, source_squares = 0;
    for (int64_t frame = begin; frame < end; ++frame) {
      if ((own[frame].active & source[frame + shift].active) == 0) continue;
      // At the edge of a file, a slope is only that of the silence beyond it.
      const double x = std::clamp<int>(own[frame].slope_db, -kSteepestDb, kSteepestDb);
      const double y = std::clamp<int>(source[frame + shift].slope_db, -kSteepestDb, kSteepestDb);
      product += x * y, own_squares += x * x, source_squares += y * y;
    }
    return product >= kLeastLikeness * std::sqrt(own_squares * source_squares);
  }

  const Signature& own;
  const Signature& source;
  int64_t shift;
};

/// Neighbouring frames share a key, so a seed may be a little off.
Alignment align(const Signature& own, int64_t frame, const Signature& source, int64_t seed) {
  std::pair<int64_t, int64_t> best = {INT64_MIN, 0};
  for (int64_t shift = seed - frame - kIndexStep; shift <= seed - frame + kIndexStep; ++shift)
    best = std::max(best, {Alignment{own, source, shift}.score_around(frame), shift});
  return {own, source, best.second};
}

/// `shorter_s` is all the speech of the shorter of the two recordings.
bool is_repeat(int64_t active, int64_t score, double shorter_s) {
  const bool nearly_all = static_cast<double>(active) >= kNearlyAll * shorter_s * Frame::kPerSecond;
  if (active >= kFewestFrames) return score >= kLeastScore;
  return nearly_all && score >= std::max(kLeastScore / 2, kLeastScore * active / kFewestFrames);
}

/// Widens the repeats over their uncertain ends, and over whatever lies between them but is hardly speech.
Repeats with_pauses(const Signature& recording, const Repeats& repeats) {
  const auto is_pause = [&](int64_t begin, int64_t end) {
    return end <= begin ||
           active_seconds(std::span(recording).subspan(begin, end - begin)) < kLeftoverSeconds;
  };
  Repeats widened;
  for (Repeat repeat : repeats) {
    const int64_t last_end = widened.empty() ? 0 : widened.back().end;
    repeat.begin = is_pause(last_end, repeat.begin - kMargin) ? last_end : repeat.begin - kMargin;
    repeat.end =
        is_pause(repeat.end + kMargin, std::ssize(recording)) ? std::ssize(recording) : repeat.end + kMargin;
    if (repeat.begin < repeat.end) widened.push_back(repeat);
  }
  return widened;
}

class Search {
 public:
  explicit Search(std::span<const Signature> sources) : sources_(sources), index_(index_of(sources)) {
    for (const Signature& source : sources) source_seconds_.push_back(active_seconds(source));
  }

  /// `position` is the recording's place among the sources, of which only what comes before it counts.
  Repeats find(const Signature& recording, int64_t position) const {
    const double seconds = active_seconds(recording);
    Repeats repeats;
    // How far each alignment, by its source and shift, has been followed in vain.
    std::map<std::pair<int64_t, int64_t>, int64_t> followed;
    for (int64_t frame = 0; frame < std::ssize(recording); ++frame) {
      if (recording[frame].active == 0) continue;
      for (const Entry& seed : seeds_of(recording[frame].key)) {
        if (std::pair<int64_t, int64_t>(seed.recording, seed.frame + kLeastDelay) >
            std::pair(position, frame))
          break;
        const Alignment alignment = align(recording, frame, sources_[seed.recording], seed.frame);
        int64_t& reached = followed[{seed.recording, alignment.shift}];
        if (frame < reached) continue;
        const Run before = alignment.extend(frame - 1, -1, repeats.empty() ? 0 : repeats.back().end);
        const Run after = alignment.extend(frame, 1);
        reached = frame + after.frames;
        if (!is_repeat(before.active + after.active, before.score + after.score,
                       std::min(seconds, source_seconds_[seed.recording])) ||
            !alignment.moves_alike(frame - before.frames, reached))
          continue;
        repeats.push_back(
            {frame - before.frames, frame + std::max<int64_t>(after.frames, 1), seed.recording});
        frame = repeats.back().end - 1;
        break;
      }
    }
    return with_pauses(recording, repeats);
  }

 private:
  std::span<const Entry> seeds_of(uint32_t key) const {
    const auto first = std::ranges::lower_bound(index_, key, {}, &Entry::key);
    auto end = first;
    while (end != index_.end() && end->key == key && end - first < kMostSeeds) ++end;
    return {first, end};
  }

  std::span<const Signature> sources_;
  std::vector<Entry> index_;
  std::vector<double> source_seconds_;
};

std::vector<Repeats> search(std::span<const Signature> recordings, std::span<const Signature> sources,
                            bool only_earlier, int threads) {
  const Search search(sources);
  std::vector<Repeats> found(recordings.size());
  ThreadPool().run(recordings.size(), threads, [&](size_t i, int) {
    found[i] = search.find(recordings[i], static_cast<int64_t>(only_earlier ? i : sources.size()));
  });
  return found;
}

}  // namespace

std::vector<Repeats> find_repeats(std::span<const Signature> recordings, int threads) {
  return search(recordings, recordings, true, threads);
}

std::vector<Repeats> find_shared(std::span<const Signature> recordings, std::span<const Signature> sources,
                                 int threads) {
  return search(recordings, sources, false, threads);
}

bool is_whole(const Signature& recording, const Repeats& repeats) {
  int64_t frames = 0;
  for (const Repeat& repeat : repeats) frames += repeat.end - repeat.begin;
  return frames > 0 && frames == std::ssize(recording);
}

std::optional<size_t> find_misplaced(std::span<const Signature> recordings, std::span<const Repeats> shared,
                                     double longest_s) {
  double all_s = 0;
  double shared_s = 0;
  std::pair<double, size_t> most_shared;
  for (size_t i = 0; i < recordings.size(); ++i) {
    const double seconds = active_seconds(recordings[i], shared[i]);
    if (seconds > longest_s && is_whole(recordings[i], shared[i])) return i;
    all_s += active_seconds(recordings[i]);
    shared_s += seconds;
    if (seconds > most_shared.first) most_shared = {seconds, i};
  }
  return shared_s > all_s / 2 ? std::optional(most_shared.second) : std::nullopt;
}

double active_seconds(const Signature& recording, const Repeats& repeats) {
  double seconds = 0;
  for (const auto& [begin, end, source] : repeats)
    seconds += active_seconds(std::span(recording).subspan(begin, end - begin));
  return seconds;
}

}  // namespace cocktail::speech
