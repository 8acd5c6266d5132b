#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "studies/masking/masks/overlap.hpp"

namespace cocktail::masking {
namespace {

constexpr int64_t kLength = 16000;
const std::vector<Span> kTokens = {{0, 2700}, {5300, 8000}, {10000, 13900}, {4010, 4050}, {15000, 16000}};

/// Twenty harmonics of a gliding pitch, in bursts.
std::vector<float> voice(double pitch_hz, double glide, double bursts_hz, double phase) {
  constexpr double kTurn = 2 * std::numbers::pi;
  std::vector<float> samples(kLength);
  for (int n = 0; n < kLength; ++n) {
    const double t = static_cast<double>(n) / kRateHz;
    double sum = 0;
    for (int h = 1; h <= 20; ++h) sum += std::sin(kTurn * h * (pitch_hz * t + glide * t * t)) / h;
    samples[n] =
        static_cast<float>(0.1 * std::pow(std::max(0.0, std::sin(kTurn * bursts_hz * t + phase)), 2) * sum);
  }
  return samples;
}

std::vector<float> uniform_noise() {
  std::vector<float> samples(kLength);
  int64_t state = 1;
  for (float& sample : samples) {
    state = 48271 * state % 2147483647;
    sample = static_cast<float>(0.1 * (static_cast<double>(state) / 2147483647 - 0.5));
  }
  return samples;
}

const std::vector<float> kFirst = voice(120, 20, 3, 0);
const std::vector<float> kSecond = voice(190, -15, 4, 1);

MaskSettings settings_with(Noise noise, double snr_db = 0, bool sounding_only = true) {
  return {.low_hz = 80, .high_hz = 5000, .noise = noise, .snr_db = snr_db, .sounding_only = sounding_only};
}

/// Claiming a mean square of 1 leaves the levels as they are.
Stimulus unscaled(const MaskSettings& settings) {
  return {{{{kFirst, kLength, noise_spectrum(settings.noise, kFirst)},
            {kSecond, kLength, noise_spectrum(settings.noise, kSecond)}}},
          settings,
          RandomKey(1)};
}

/// Worked out in double precision with scipy.signal.gammatone's FIR filters of 4096 taps.
struct Golden {
  Point point;
  Noise noise;
  std::array<int64_t, 2> ones;
  /// Of channel 3 in frame 5: both stories, and the uniform noise.
  std::array<double, 3> energies;
  /// For each token: first frame, frames, first story active, either active, both active, units on in both.
  std::vector<std::array<int64_t, 6>> counts;
};

const std::vector<Golden> kGolden = {{{32, 20, -4},
                                      Noise::kRandom,
                                      {921, 954},
                                      {0.0250236560863, 0.563937281062, 0.00391929305764},
                                      {{0, 16, 15, 16, 9, 107},
                                       {33, 16, 15, 16, 4, 21},
                                       {62, 24, 17, 17, 13, 215},
                                       {24, 1, 0, 1, 0, 0},
                                       {93, 6, 0, 2, 0, 0}}},
                                     {{16, 10, -10},
                                      Noise::kRandom,
                                      {1028, 1080},
                                      {0.000867431871911, 0.0111602443185, 0.000744342882568},
                                      {{0, 33, 30, 33, 16, 136},
                                       {66, 33, 31, 33, 7, 36},
                                       {124, 49, 34, 35, 26, 251},
                                       {49, 1, 0, 1, 0, 0},
                                       {187, 12, 0, 5, 0, 0}}},
                                     {{8, 40, 6},
                                      Noise::kRandom,
                                      {53, 45},
                                      {0.0267729063314, 1.18013601005e-12, 0.00680206825902},
                                      {{0, 8, 7, 8, 3, 4},
                                       {16, 8, 5, 5, 0, 0},
                                       {31, 12, 6, 7, 4, 10},
                                       {12, 1, 0, 1, 0, 0},
                                       {46, 3, 0, 0, 0, 0}}},
                                     {{32, 20, -4},
                                      Noise::kExpected,
                                      {817, 939},
                                      {0.0250236560863, 0.563937281062, 0.00391929305764},
                                      {{0, 16, 14, 16, 6, 69},
                                       {33, 16, 13, 13, 2, 0},
                                       {62, 24, 13, 14, 10, 178},
                                       {24, 1, 0, 1, 0, 0},
                                       {93, 6, 0, 2, 0, 0}}}};

/// The counts that a story would give against itself are those of its own mask.
OverlapCounts count_alone(Cochleagrams frames, size_t story, const Criteria& criteria) {
  frames.energies[1 - story] = frames.energies[story];
  return count_overlap(frames, criteria);
}

TEST(Masks, GoldenEnergiesAndCountsAreReproduced) {
  for (const auto& [point, noise, ones, energies, counts] : kGolden) {
    SCOPED_TRACE(testing::Message() << point.channels << " channels, noise " << static_cast<int>(noise));
    Stimulus stimulus = unscaled(settings_with(noise));
    Cochlea cochlea(stimulus, point.channels);
    Cochleagrams blocks = cochlea.blocks({0, kLength}, 40);
    if (noise == Noise::kRandom)
      blocks.energies[2] = dsp::Gammatone(cochlea.centres_hz(), kRateHz).block_energies(uniform_noise(), 40);
    const int64_t hop = hop_samples(point.window_ms);
    const Criteria criterion(std::array{point.lc_db});

    const Cochleagrams whole = sum_frames(blocks, frames_of({0, kLength}, hop, kLength));
    EXPECT_EQ(whole.energies[0].size(), (kLength / hop - 1) * point.channels);
    for (size_t signal = 0; signal < (noise == Noise::kRandom ? 3 : 2); ++signal) {
      // The filters work in single precision.
      EXPECT_NEAR(whole.energies[signal][5 * point.channels + 3], energies[signal], 2e-5 * energies[signal]);
    }
    for (size_t story = 0; story < 2; ++story)
      EXPECT_EQ(count_alone(whole, story, criterion).shared_units[0], ones[story]);
    for (size_t token = 0; token < kTokens.size(); ++token) {
      const Frames frames = frames_of(kTokens[token], hop, kLength);
      const Cochleagrams word = sum_frames(blocks, frames);
      const auto [either, both, units] = count_overlap(word, criterion);
      EXPECT_EQ((std::array{frames.first, frames.count, count_alone(word, 0, criterion).both_active[0],
                            either[0], both[0], units[0]}),
                counts[token]);
    }
  }
}

TEST(Masks, FilteringOnlyTheWordsGivesTheGoldenOverlapsWithinAGrid) {
  const Golden& golden = kGolden.back();
  for (const bool sounding_only : {true, false}) {
    Stimulus stimulus = unscaled(settings_with(golden.noise, 0, sounding_only));
    const auto overlaps =
        measure_overlaps(stimulus, kTokens, 32, std::array{7.5, 20.0}, std::array{-10.0, -4.0});
    for (size_t token = 0; token < kTokens.size(); ++token) {
      const auto [first, frames, active, either, both, units] = golden.counts[token];
      EXPECT_DOUBLE_EQ(overlaps[3 * kTokens.size() + token], 1.0 * both / (sounding_only ? either : frames));
      EXPECT_DOUBLE_EQ(overlaps[7 * kTokens.size() + token], 1.0 * units / (32 * frames));
    }
  }
}

TEST(Masks, OnlyLcLessSnrMatters) {
  for (const Noise noise : {Noise::kRandom, Noise::kExpected}) {
    Stimulus level = unscaled(settings_with(noise));
    Stimulus quieter_noise = unscaled(settings_with(noise, 6));
    const std::array window_ms = {20.0};
    const auto overlaps = measure_overlaps(level, kTokens, 16, window_ms, std::array{-30.0});
    EXPECT_GT(overlaps[0], 0);
    EXPECT_EQ(measure_overlaps(quieter_noise, kTokens, 16, window_ms, std::array{-24.0}), overlaps);
  }
}

TEST(Masks, AUnitMustExceedItsCriterionStrictly) {
  const Criteria criteria(std::array{-10.0, 0.0, 0.001, 10.0});
  EXPECT_EQ(criteria.exceeded(energy_ratio(0, 0)), 0);
  EXPECT_EQ(criteria.exceeded(1), 1);
  EXPECT_EQ(criteria.exceeded(1.0001F), 2);
  EXPECT_EQ(criteria.exceeded(10), 3);
  EXPECT_EQ(criteria.exceeded(energy_ratio(1e6, 0)), 4);
}

TEST(Masks, AWordWithoutFramesTakesTheNearest) {
  EXPECT_EQ(frames_of({230, 250}, 160, kLength).first, 0);  // Midway between two centres.
  EXPECT_EQ(frames_of({231, 250}, 160, kLength).first, 1);
  EXPECT_EQ(frames_of({0, 10}, 160, kLength).first, 0);
  EXPECT_EQ(frames_of({15990, 16100}, 160, kLength).first, 98);
}

TEST(Stimulus, StoriesAndNoiseHaveEqualEnergy) {
  const auto recording = [](std::span<const float> samples) {
    return Recording{samples, energy_of(samples), noise_spectrum(Noise::kRandom, samples)};
  };
  Stimulus stimulus({recording(kFirst), recording(std::span(kSecond).first(9000))},
                    settings_with(Noise::kRandom), RandomKey(1));
  EXPECT_NEAR(energy_of(stimulus.story(0, {0, kLength})), kLength, 0.01);
  EXPECT_NEAR(energy_of(stimulus.story(1, {0, kLength})), kLength, 0.01);
  EXPECT_NEAR(energy_of(stimulus.noise({0, 100 * kLength})) / (100 * kLength), 1, 0.02);
}

TEST(Stimulus, NoiseHasTheGoldenTaps) {
  std::vector<double> spectrum = dsp::long_term_spectrum(kFirst);
  std::ranges::transform(spectrum, dsp::long_term_spectrum(kSecond), spectrum.begin(), std::plus());
  const std::vector<float> taps = dsp::shaping_taps(spectrum);
  EXPECT_NEAR(taps[257] / taps[256], 0.879269472849, 1e-6);
  EXPECT_NEAR(taps[260] / taps[256], 0.340565758041, 1e-6);
  EXPECT_NEAR(taps[300] / taps[256], -0.134775073825, 1e-6);
}

}  // namespace
}  // namespace cocktail::masking
