#include "speech/clips.hpp"

#include <algorithm>
#include <cmath>

#include "core/thread_pool.hpp"
#include "speech/activity.hpp"

namespace cocktail::speech {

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
  for (size_t first = 0, end = 0; first < clips.size(); first = end) {
    while (end < clips.size() && recording_of(end) == recording_of(first)) ++end;
    const std::vector<bool> speech = find_speech(std::span(activity).subspan(first, end - first));
    for (size_t i = first; i < end; ++i) {
      if (!speech[i - first]) clips[i].samples.clear();
    }
  }
  return static_cast<int64_t>(std::erase_if(clips, [](const Clip& clip) { return clip.samples.empty(); }));
}

}  // namespace cocktail::speech
