#include "speech/clips.hpp"

#include <algorithm>
#include <cmath>

#include "core/thread_pool.hpp"
#include "speech/activity.hpp"
#include "speech/envelope.hpp"

namespace cocktail::speech {
namespace {

/// A clip this far below its recording's loud ones is a distant voice.
constexpr float kDistantDb = -35;
constexpr double kRecordingsLoudShare = 0.9;
/// One this far below the talker's loudest may be a quiet chapter, or something that happens in the room.
constexpr float kDoubtfulDb = -15;
constexpr double kTalkersLoudShare = 0.98;

/// The level that this share of the modulated clips stay below.
float loud_level_db(std::span<const Activity> clips, double share) {
  std::vector<float> levels;
  for (const Activity& clip : clips) {
    if (clip.is_modulated) levels.push_back(clip.level_db);
  }
  return levels.empty() ? 0 : quantile(levels, share);
}

}  // namespace

double append_clips(const audio::Sound& sound, int64_t recording, Repeats left_out, int64_t clip_samples,
                    std::vector<Clip>& clips) {
  const auto seconds_of = [&](int64_t samples) { return static_cast<double>(samples) / sound.rate_hz; };
  const auto sample_of = [&](int64_t frame) {
    return std::min<int64_t>(std::llround(static_cast<double>(frame) / Frame::kPerSecond * sound.rate_hz),
                             std::ssize(sound.samples));
  };
  int64_t next = 0;
  int64_t kept = 0;
  const auto keep_until = [&](int64_t end) {
    while (next < end) {
      if (clips.empty() || std::ssize(clips.back().samples) == clip_samples) clips.emplace_back();
      std::vector<float>& clip = clips.back().samples;
      const int64_t count = std::min(clip_samples - std::ssize(clip), end - next);
      clip.reserve(clip_samples);
      clip.insert(clip.end(), sound.samples.begin() + next, sound.samples.begin() + next + count);
      clips.back().spans.push_back({recording, seconds_of(next), seconds_of(next + count)});
      next += count;
      kept += count;
    }
  };
  std::ranges::sort(left_out, {}, &Repeat::begin);
  for (const Repeat& part : left_out) {
    keep_until(sample_of(part.begin));
    next = std::max(next, sample_of(part.end));
  }
  keep_until(std::ssize(sound.samples));
  return seconds_of(std::ssize(sound.samples) - kept);
}

int64_t drop_non_speech(std::vector<Clip>& clips, int rate_hz, int threads) {
  std::vector<Activity> activity(clips.size());
  ThreadPool().run(clips.size(), threads,
                   [&](size_t i, int) { activity[i] = activity_of(clips[i].samples, rate_hz); });
  const auto recording_of = [&](size_t clip) { return clips[clip].spans.front().recording; };
  const float doubtful_db = loud_level_db(activity, kTalkersLoudShare) + kDoubtfulDb;
  std::vector<float> floor_db(clips.size());
  for (size_t first = 0, end = 0; first < clips.size(); first = end) {
    while (end < clips.size() && recording_of(end) == recording_of(first)) ++end;
    std::fill_n(
        &floor_db[first], end - first,
        loud_level_db(std::span(activity).subspan(first, end - first), kRecordingsLoudShare) + kDistantDb);
  }
  ThreadPool().run(clips.size(), threads, [&](size_t i, int) {
    const auto [level_db, is_modulated] = activity[i];
    if (!is_modulated || level_db <= floor_db[i] ||
        (level_db < doubtful_db && !has_voice(clips[i].samples, rate_hz)))
      clips[i].samples.clear();
  });
  return static_cast<int64_t>(std::erase_if(clips, [](const Clip& clip) { return clip.samples.empty(); }));
}

}  // namespace cocktail::speech
