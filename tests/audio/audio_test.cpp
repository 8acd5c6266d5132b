#include <algorithm>
#include <cmath>
#include <numbers>

#include "audio/signature.hpp"
#include "audio/synthesis.hpp"
#include "core/files.hpp"
#include "support/helpers.hpp"

namespace cocktail::audio {
namespace {

Sound tone(int rate_hz) {
  Sound sound{std::vector<float>(rate_hz), rate_hz};
  for (int i = 0; i < rate_hz; ++i)
    sound.samples[i] = static_cast<float>(std::sin(2 * std::numbers::pi * 440 * i / rate_hz));
  return sound;
}

TEST(Sound, SurvivesAWavFile) {
  const TemporaryFolder folder;
  write_wav(folder / "a.wav", tone(16000));
  const Sound read = read_sound(folder / "a.wav", 16000);
  EXPECT_EQ(read.rate_hz, 16000);
  EXPECT_EQ(read.samples, tone(16000).samples);
}

TEST(Sound, AResampledToneIsThatTone) {
  const TemporaryFolder folder;
  write_wav(folder / "a.wav", tone(44100));
  const Sound result = read_sound(folder / "a.wav", 11200);
  EXPECT_EQ(result.samples, resample(tone(44100), 11200).samples);
  const Sound expected = tone(11200);
  ASSERT_EQ(result.samples.size(), 11200);
  for (int i = 500; i < 10700; ++i) ASSERT_NEAR(result.samples[i], expected.samples[i], 1e-4);
}

TEST(Sound, AFileThatIsNotAudioIsRefusedByName) {
  const TemporaryFolder folder;
  write_file(folder / "notes.wav", "not audio at all");
  EXPECT_THAT([&] { read_sound(folder / "notes.wav", 16000); }, test::refuses("notes.wav", "ffmpeg"));
}

TEST(Sound, AWavFileThatWasCutShortIsRefused) {
  const TemporaryFolder folder;
  write_wav(folder / "a.wav", tone(16000));
  std::filesystem::resize_file(folder / "a.wav", 32000);
  EXPECT_THAT([&] { read_sound(folder / "a.wav", 16000); }, test::refuses("a.wav", "cut short after 0.5 s"));
}

TEST(Signature, KnowsADelayedNoisyCopyFromOtherSpeech) {
  const Sound original =
      speak("rms", "The tide rises nearly five metres, so the whole place changes shape twice a day.").sound;
  Sound copy = original;
  copy.samples.insert(copy.samples.begin(), 1105, 0.0F);
  for (float& sample : copy.samples) sample = std::round(sample * 40) / 64;
  EXPECT_TRUE(same_recording(signature_of(original), signature_of(copy)));
  std::ranges::reverse(copy.samples);
  EXPECT_FALSE(same_recording(signature_of(original), signature_of(copy)));
}

TEST(Signature, KnowsRealRecordingsInLossyFormatsAndConfusesNoOthers) {
  if (test::test_data().empty()) GTEST_SKIP() << "COCKTAIL_TEST_DATA is not set";
  const auto of = [](const std::filesystem::path& path) { return signature_of(read_sound(path, 11200)); };
  const std::filesystem::path formats = test::test_data() / "audio-formats";
  for (const char* copy : {"aeneas_p001.mp3", "aeneas_p001.ogg"}) {
    EXPECT_TRUE(same_recording(of(formats / "aeneas_p001.aiff"), of(formats / copy))) << copy;
  }
  std::vector<Signature> seen;
  for (const std::filesystem::path& path : find_recordings(test::test_data() / "speech")) {
    const Signature signature = of(path);
    for (const Signature& other : seen) EXPECT_FALSE(same_recording(signature, other)) << path;
    seen.push_back(signature);
  }
}

TEST(Sound, ADamagedFlacIsRefused) {
  if (test::test_data().empty()) GTEST_SKIP() << "COCKTAIL_TEST_DATA is not set";
  EXPECT_THAT([] { read_sound(test::test_data() / "audio-formats/aeneas_p001_bad_frame.flac", 16000); },
              test::refuses("bad_frame.flac", " after "));
}

TEST(Recordings, AreFoundInNaturalOrderAmongOtherFiles) {
  const TemporaryFolder folder;
  for (const char* name : {"b/1.m4a", "a10.WAV", "a2.flac", "cover.jpg", "._a2.flac"})
    write_file(folder / name, "");
  std::filesystem::create_directory_symlink(folder.path(), folder / "b/loop");
  EXPECT_THAT(find_recordings(folder.path()),
              testing::ElementsAre(folder / "a2.flac", folder / "a10.WAV", folder / "b/1.m4a"));
}

TEST(Synthesis, RepeatsExactlyAndTimesEachWrittenWord) {
  const std::string text = "Dr. Reed saw 42 whales. They sang, loudly!";
  const Speech speech = speak("rms", text);
  EXPECT_EQ(speech.sound.samples, speak("rms", text).sound.samples);
  std::vector<std::string> words;
  double last_end_s = 0;
  for (const SpokenWord& word : speech.words) {
    words.push_back(word.text);
    EXPECT_GE(word.start_s, last_end_s);
    EXPECT_GT(word.end_s, word.start_s);
    last_end_s = word.end_s;
  }
  EXPECT_THAT(words, testing::ElementsAre("Dr", "Reed", "saw", "42", "whales", "They", "sang", "loudly"));
  EXPECT_LT(last_end_s, speech.sound.seconds());
}

}  // namespace
}  // namespace cocktail::audio
