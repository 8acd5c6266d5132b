#include <algorithm>
#include <cmath>
#include <numbers>

#include "audio/output.hpp"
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

TEST(Recordings, AreFoundInNaturalOrderAmongOtherFiles) {
  const TemporaryFolder folder;
  for (const char* name :
       {"b/1.m4a", "a10.WAV", "a2.flac", "é 1.ogg", "a2.txt", "c.WV1", "cover.jpg", "._a2.flac"})
    write_file(folder / name, "");
  std::filesystem::create_directory_symlink(folder.path(), folder / "b/loop");
  EXPECT_THAT(find_recordings(folder.path()),
              testing::ElementsAre(folder / "a2.flac", folder / "a10.WAV", folder / "b/1.m4a",
                                   folder / "c.WV1", folder / "é 1.ogg"));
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
