#include "dsp/stoi_resampler.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cocktail::dsp {
namespace {

/// Each period of kDown input samples gives kUp output samples.
constexpr int kUp = 5;
constexpr int kDown = 8;
/// The taps on either side of the centre, at 80 kHz.
constexpr int kReach = 290;
/// Periods of silence on either side, which the taps reach into.
constexpr int kMargin = kReach / (kUp * kDown) + 2;
/// Periods that are worked on side by side, in vector registers.
constexpr size_t kTogether = 32;

/// A low-pass at 5 kHz: a sinc under Kaiser's window for 60 dB, with a gain of kUp.
std::vector<float> design_taps() {
  constexpr double kBeta = 0.1102 * (60 - 8.7);
  std::vector<double> taps;
  for (int tap = -kReach; tap <= kReach; ++tap) {
    const double angle = std::numbers::pi * tap / kDown;
    const double window = std::cyl_bessel_i(0, kBeta * std::sqrt(1 - 1.0 * tap * tap / (kReach * kReach)));
    taps.push_back(tap == 0 ? window : window * std::sin(angle) / angle);
  }
  const double gain = kUp / std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap *= gain;
  return {taps.begin(), taps.end()};
}

}  // namespace

std::vector<float> resample_for_stoi(std::span<const float> samples) {
  static const std::vector<float> taps = design_taps();
  const size_t periods = (samples.size() / (kDown * kTogether) + 1) * kTogether;
  // (place in the period, period), so that one tap meets adjoining values in successive periods.
  const size_t row = kMargin + periods + kMargin;
  std::vector<float> input(kDown * row);
  for (size_t i = 0; i < samples.size(); ++i) input[i % kDown * row + kMargin + i / kDown] = samples[i];

  std::vector<float> output(kUp * periods);
  for (int place = 0; place < kUp; ++place) {
    // Input sample i, counted from the margin's start, meets the tap `centre - kUp * i`.
    const int centre = kReach + kDown * (place + kUp * kMargin);
    const size_t first_input = (centre - 2 * kReach + kUp - 1) / kUp;
    for (size_t first = 0; first < periods; first += kTogether) {
      std::array<float, kTogether> sums{};
      for (size_t i = first_input; i <= static_cast<size_t>(centre / kUp); ++i) {
        const float tap = taps[centre - kUp * i];
        const float* values = &input[i % kDown * row + i / kDown + first];
#pragma GCC unroll 32
        for (size_t period = 0; period < kTogether; ++period) sums[period] += tap * values[period];
      }
      for (size_t period = 0; period < kTogether; ++period)
        output[(first + period) * kUp + place] = sums[period];
    }
  }
  output.resize((samples.size() * kUp + kDown - 1) / kDown);
  return output;
}

}  // namespace cocktail::dsp
