#include "speech/mending.hpp"

#include <algorithm>

#include "speech/recordings.hpp"
#include "support/helpers.hpp"

namespace cocktail::speech {
namespace {

using namespace test;

audio::Sound mended(audio::Sound sound) {
  remove_offset(sound);
  remove_clicks(sound);
  return sound;
}

/// Without the built-in voice's own sound below 20 Hz, which would go with the offset.
audio::Sound quiet_talker() {
  double mean = 0;
  return changed(joined({sentence(0), sentence(1)}), [&](float x, double) {
    mean += (x - mean) / 10;
    return (x - mean) / 10;
  });
}

float peak(const audio::Sound& sound) {
  return std::max(std::ranges::max(sound.samples), -std::ranges::min(sound.samples));
}

/// What is left of a fault, against the clean sound: in its peak and in its energy.
void expect_as_clean(const audio::Sound& faulty, double error_db) {
  const audio::Sound clean = quiet_talker();
  const audio::Sound result = mended(faulty);
  EXPECT_NEAR(20 * std::log10(peak(result) / peak(clean)), 0, 0.2);
  double error = 0;
  double energy = 0;
  for (size_t i = 0; i < clean.samples.size(); ++i) {
    error += std::pow(result.samples[i] - clean.samples[i], 2);
    energy += std::pow(clean.samples[i], 2);
  }
  EXPECT_LT(10 * std::log10(error / energy), error_db);
}

TEST(Mending, CleanSpeechKeepsEverySample) {
  for (const audio::Sound& sound : {sentence(0), hissing(sentence(1), 0.01), silence(1), silence(0)})
    EXPECT_EQ(mended(sound).samples, sound.samples);
}

TEST(Mending, AnOffsetGoesWhetherItIsSteadyOrDrifts) {
  expect_as_clean(changed(quiet_talker(), [](float x, double) { return x - 0.3; }), -35);
  expect_as_clean(changed(quiet_talker(), [](float x, double) { return x + 0.002; }), -35);
  expect_as_clean(changed(quiet_talker(), [](float x, double t) { return x + 0.1 * wave(0.1, t); }), -30);
}

TEST(Mending, AnOffsetThatJumpsLeavesLittle) {
  expect_as_clean(changed(quiet_talker(), [](float x, double t) { return x + (t > 5.01 ? 0.03 : 0); }), -20);
}

TEST(Mending, ClicksGoWhateverTheirSignLengthAndNumber) {
  for (const auto& [height, seconds, every_s] :
       {std::array{0.99, 1e-4, 2.1}, {-0.3, 1e-3, 0.7}, {0.9, 8e-3, 3.3}, {0.5, 1e-4, 0.21}}) {
    SCOPED_TRACE(fmt::format("{} for {} s, every {} s", height, seconds, every_s));
    expect_as_clean(changed(quiet_talker(),
                            [&](float x, double t) {
                              const double since_s = std::fmod(t, every_s);
                              return since_s < seconds ? height * std::cos(5000 * since_s) : x;
                            }),
                    -18);
  }
}

TEST(Mending, AKnockOrCrackleNoLongerSetsThePeak) {
  const auto knock = [](double t) { return 0.9 * std::exp(-t / 0.015) * wave(300, t); };
  const auto crackle = [](double t) { return t < 0.06 && std::fmod(t, 0.007) < 1e-4 ? 0.9 : 0.0; };
  for (const std::function<double(double)>& event : {std::function(knock), std::function(crackle)}) {
    const audio::Sound result =
        mended(changed(quiet_talker(), [&](float x, double t) { return x + event(std::fmod(t + 1, 4)); }));
    EXPECT_LT(peak(result), 1.15 * peak(quiet_talker()));
  }
}

TEST(Mending, ASpikeGoesThoughItIsOnlyALittleAboveTheSpeech) {
  audio::Sound sound = quiet_talker();
  sound.samples[100] = 1.3F * peak(sound);
  expect_as_clean(sound, -50);
}

TEST(Mending, RealCleanSpeechKeepsThePeakOfEveryClip) {
  if (test_data().empty()) GTEST_SKIP() << "COCKTAIL_TEST_DATA is not set";
  for (const auto& path : audio::find_recordings(test_data() / "speech")) {
    const audio::Sound sound = audio::read_sound(path, kSpeechRateHz);
    const audio::Sound result = mended(sound);
    for (int start_s = 0; start_s + 4 <= sound.seconds(); start_s += 4) {
      EXPECT_EQ(peak(excerpt(result, start_s, start_s + 4)), peak(excerpt(sound, start_s, start_s + 4)))
          << path << " at " << start_s;
    }
  }
}

}  // namespace
}  // namespace cocktail::speech
