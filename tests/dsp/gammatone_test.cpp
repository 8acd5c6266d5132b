#include "dsp/gammatone.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "dsp/band_energy.hpp"
#include "dsp/shaped_noise.hpp"

namespace cocktail::dsp {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

std::vector<float> impulse(size_t length) {
  std::vector<float> signal(length);
  signal[0] = 1;
  return signal;
}

std::vector<float> white_noise(size_t length) {
  return ShapedNoise(impulse(1), RandomKey(3)).samples(0, length);
}

TEST(Gammatone, CentresAreGolden) {
  const std::vector<double> golden = {80.0,          233.813790951, 464.234311,    809.415427283,
                                      1326.51348354, 2101.15145522, 3261.59671296, 5000.0};
  EXPECT_THAT(erb_centres(8, 80, 5000), Pointwise(DoubleNear(1e-8), golden));
}

TEST(Gammatone, ImpulseResponsesAreGolden) {
  const std::array indices = {1, 13, 47, 103};
  // From scipy.signal.gammatone, by centre frequency.
  const std::map<double, std::array<double, 4>> golden = {
      {80, {1.0409158829e-08, 1.78923720519e-05, 5.50887832716e-05, -0.00290603582088}},
      {1100, {3.10197241254e-06, 0.00295962398427, 0.00297384673903, 0.00933729296219}},
      {4900, {-0.000222647192141, 0.098332306473, -0.00196843769758, -1.03986008145e-07}}};
  for (const auto& [centre_hz, values] : golden) {
    const Gammatone bank(std::array{centre_hz}, 16000);
    const std::vector<double> response = bank.impulse_response(0);
    const std::vector<float> squares = bank.block_energies(impulse(200), 1);
    for (size_t i = 0; i < indices.size(); ++i) {
      EXPECT_NEAR(response[indices[i]], values[i], 1e-7 * std::abs(values[i]));
      EXPECT_NEAR(std::sqrt(squares[indices[i]]), std::abs(values[i]), 1e-4 * std::abs(values[i]));
    }
  }
}

TEST(Gammatone, ResponsesDecayAtEveryCentre) {
  const Gammatone bank(erb_centres(512, 20, 7900), 16000);
  const std::vector<float> energies = bank.block_energies(impulse(10 * 2560), 2560);
  for (size_t channel = 0; channel < 512; ++channel) {
    EXPECT_GT(energies[channel], 1e-3);
    EXPECT_LT(energies[512 + channel], 1e-12 * energies[channel]);
    EXPECT_LT(energies[9 * 512 + channel], 1e-30);
  }
}

TEST(Gammatone, EveryInstructionSetMatchesDirectConvolution) {
  constexpr size_t kChannels = 19;
  constexpr size_t kBlock = 250;
  const Gammatone bank(erb_centres(kChannels, 50, 7000), 16000);
  const std::vector<float> signal = white_noise(4 * kBlock);
  std::vector<double> expected(4 * kChannels);
  for (size_t channel = 0; channel < kChannels; ++channel) {
    const std::vector<double> response = bank.impulse_response(channel);
    for (size_t n = 0; n < signal.size(); ++n) {
      double output = 0;
      for (size_t lag = 0; lag <= n && lag < response.size(); ++lag)
        output += response[lag] * signal[n - lag];
      expected[n / kBlock * kChannels + channel] += output * output;
    }
  }
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const std::vector<float> energies = bank.block_energies(signal, kBlock);
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_NEAR(energies[i] / expected[i], 1, 1e-4) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(BandEnergy, EqualsThatOfFiltering) {
  const Gammatone bank(erb_centres(12, 20, 7900), 16000);
  for (const size_t length : {1000, 8192, 8193, 12288, 50'000}) {
    std::vector<float> signal = white_noise(length);
    // A steep spectrum, so that leakage from the low channels would show in the high ones.
    for (size_t n = 1; n < length; ++n) signal[n] += 0.995F * signal[n - 1];
    const std::vector<double> energies = band_energies(bank, energy_spectrum(signal));
    signal.resize(length + kLongestResponse);
    const std::vector<float> filtered = bank.block_energies(signal, signal.size());
    for (size_t channel = 0; channel < 12; ++channel)
      EXPECT_NEAR(energies[channel] / filtered[channel], 1, 1e-4) << length;
  }
}

TEST(ShapedNoise, IsWhiteNoiseThroughTheTapsWhereverItStarts) {
  std::vector<float> taps(kShapingTaps);
  taps[0] = 0.5;
  taps[511] = -2;
  const std::vector<float> white = white_noise(6000);
  const std::vector<float> shaped = ShapedNoise(taps, RandomKey(3)).samples(1000, 5000);
  for (size_t n = 1000; n < 6000; ++n)
    ASSERT_NEAR(shaped[n - 1000], 0.5 * white[n] - 2 * white[n - 511], 1e-5);
  EXPECT_NE(ShapedNoise(taps, RandomKey(4)).samples(1000, 5000), shaped);
}

}  // namespace
}  // namespace cocktail::dsp
