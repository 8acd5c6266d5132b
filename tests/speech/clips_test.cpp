#include "speech/clips.hpp"

#include <gmock/gmock.h>

#include "speech/recordings.hpp"

namespace cocktail::speech {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::FieldsAre;

constexpr int64_t kClipSamples = 4 * kSpeechRateHz;

audio::Sound talk(size_t index, double gain_db = 0) {
  return changed(excerpt(sentence(index), 0, 4),
                 [&](float x, double) { return x * std::pow(10, gain_db / 20); });
}

/// Which clips are kept, counted over all the recordings.
std::vector<int> kept(const std::vector<audio::Sound>& recordings) {
  std::vector<Clip> clips;
  for (int64_t i = 0; i < std::ssize(recordings); ++i)
    append_clips(recordings[i], i, {}, kClipSamples, clips);
  for (size_t i = 0; i < clips.size(); ++i) clips[i].spans[0].start_s = static_cast<double>(i);
  const int64_t count = std::ssize(clips);
  const int64_t dropped = drop_non_speech(clips, kSpeechRateHz);
  EXPECT_EQ(dropped, count - std::ssize(clips));
  std::vector<int> numbers;
  numbers.reserve(clips.size());
  for (const Clip& clip : clips) numbers.push_back(static_cast<int>(clip.spans[0].start_s));
  return numbers;
}

TEST(Clips, TheRoomIsDroppedHoweverLoudOrLongItIs) {
  const audio::Sound hum =
      changed(silence(8), [](float, double t) { return 0.3 * wave(50, t) + 0.1 * wave(350, t); });
  const audio::Sound clock = changed(
      hissing(silence(8), 1e-3), [](float x, double t) { return std::fmod(t, 0.5) < 0.02 ? 200 * x : x; });
  const audio::Sound fan =
      changed(hissing(silence(8), 1e-3), [](float x, double t) { return t > 2 ? 30 * x : x; });
  for (const audio::Sound& room :
       {hissing(silence(40), 1e-3), hissing(silence(8), 0.5), hum, clock, fan, silence(8)}) {
    EXPECT_THAT(kept({joined({talk(0), talk(1), room})}), ElementsAre(0, 1));
    EXPECT_THAT(kept({talk(0), room}), ElementsAre(0));
  }
}

TEST(Clips, SoIsWhatHappensInIt) {
  const audio::Sound beeps = changed(hissing(silence(8), 1e-4), [](float x, double t) {
    return x + (std::fmod(t, 1) < 0.3 ? 0.01 * wave(1000, t) : 0);
  });
  const audio::Sound steps = changed(hissing(silence(8), 1e-4), [](float x, double t) {
    return x * (1 + 300 * std::exp(-std::fmod(t, 0.6) / 0.08));
  });
  for (const audio::Sound& room : {beeps, steps}) {
    EXPECT_THAT(kept({joined({talk(0), talk(1), room})}), ElementsAre(0, 1));
    EXPECT_THAT(kept({talk(0), room}), ElementsAre(0));
  }
}

TEST(Clips, AQuietChapterIsKeptAndADistantVoiceIsNot) {
  EXPECT_THAT(kept({joined({talk(0), talk(1, -25), talk(2), talk(3, -45)})}), ElementsAre(0, 1, 2));
  EXPECT_THAT(kept({talk(0), talk(1, -45)}), ElementsAre(0, 1));
}

TEST(Clips, SpeechOverHissOrHumIsKept) {
  const audio::Sound humming = changed(talk(1), [](float x, double t) { return x + 0.3 * wave(60, t); });
  EXPECT_THAT(kept({hissing(talk(0), 0.05), humming}), ElementsAre(0, 1));
}

TEST(Clips, PartsThatAreLeftOutMayOverlap) {
  const audio::Sound ramp = changed(silence(10), [](float, double t) { return t; });
  std::vector<Clip> clips;
  EXPECT_EQ(append_clips(ramp, 7, {{128, 256, 0}, {0, 64, 0}, {192, 320, 0}}, kClipSamples, clips), 4);
  ASSERT_EQ(clips.size(), 2);
  EXPECT_EQ(clips[0].samples, joined({excerpt(ramp, 1, 2), excerpt(ramp, 5, 8)}).samples);
  EXPECT_EQ(clips[1].samples, excerpt(ramp, 8, 10).samples);
  EXPECT_THAT(clips[0].spans, ElementsAre(FieldsAre(7, 1, 2), FieldsAre(7, 5, 8)));

  append_clips(ramp, 8, {}, kClipSamples, clips);
  EXPECT_THAT(clips[1].spans, ElementsAre(FieldsAre(7, 8, 10), FieldsAre(8, 0, 2)));
}

}  // namespace
}  // namespace cocktail::speech
