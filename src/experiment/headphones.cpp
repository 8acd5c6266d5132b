#include "experiment/headphones.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "dsp/fft.hpp"

namespace cocktail::experiment {
namespace {

using Samples = std::vector<float>;
using std::numbers::pi;

constexpr int kToneHz = 600;
/// 6% of the tone's frequency, on either side of it.
constexpr int kHalfBandHz = 36;
constexpr double kGapSeconds = 0.5;
constexpr double kRampSeconds = 0.02;
/// The example's tone, over the noise in the band: 8 dB.
constexpr double kExamplePower = 6.3;

// Each noise lasts a second. So its length is the sample rate, and its spectrum has a bin at each hertz.

Samples invert_band(const Samples& noise) {
  dsp::RealFft fft(noise.size());
  std::ranges::copy(noise, fft.signal().begin());
  fft.forward();
  for (int hz = kToneHz - kHalfBandHz; hz <= kToneHz + kHalfBandHz; ++hz) fft.spectrum()[hz] *= -1;
  fft.inverse();
  Samples inverted(noise.size());
  std::ranges::transform(fft.signal(), inverted.begin(),
                         [&](float sample) { return sample / static_cast<float>(noise.size()); });
  return inverted;
}

Samples add_tone(Samples noise, double noise_mean_square) {
  const auto rate_hz = static_cast<double>(noise.size());
  const double in_band = noise_mean_square * 2 * kHalfBandHz / (rate_hz / 2);
  const double amplitude = std::sqrt(2 * kExamplePower * in_band);
  for (int i = 0; i < std::ssize(noise); ++i)
    noise[i] += static_cast<float>(amplitude * std::sin(2 * pi * kToneHz * i / rate_hz));
  return noise;
}

void append_with_ramps(const Samples& noise, audio::Sound& ear) {
  if (!ear.samples.empty()) ear.samples.resize(ear.samples.size() + std::llrint(kGapSeconds * ear.rate_hz));
  for (size_t i = 0; i < noise.size(); ++i) {
    const double edge_s = static_cast<double>(std::min(i, noise.size() - 1 - i)) / ear.rate_hz;
    const double gain = (1 - std::cos(pi * std::min(1.0, edge_s / kRampSeconds))) / 2;
    ear.samples.push_back(static_cast<float>(gain * noise[i]));
  }
}

}  // namespace

HeadphoneCheck make_headphone_check(int rate_hz, double mean_square, RandomKey key) {
  using Ears = std::array<Samples, 2>;
  Random random(key);
  const auto make_trial = [&](int target, const std::function<Ears(const Samples&)>& with_tone) {
    HeadphoneTrial trial{{audio::Sound{.rate_hz = rate_hz}, audio::Sound{.rate_hz = rate_hz}}, target};
    for (int interval = 1; interval <= 3; ++interval) {
      Samples noise(rate_hz);
      for (float& sample : noise) sample = static_cast<float>(std::sqrt(mean_square) * random.normal());
      const Ears ears = interval == target ? with_tone(noise) : Ears{noise, noise};
      for (size_t ear = 0; ear < 2; ++ear) append_with_ramps(ears[ear], trial.ears[ear]);
    }
    return trial;
  };
  const auto real_tone = [&](const Samples& noise) {
    const Samples both = add_tone(noise, mean_square);
    return Ears{both, both};
  };
  const auto huggins_pitch = [](const Samples& noise) { return Ears{noise, invert_band(noise)}; };
  HeadphoneCheck check{make_trial(2, real_tone)};
  for (int trial = 0; trial < kHeadphoneTrials; ++trial)
    check.trials.push_back(make_trial(1 + trial % 3, huggins_pitch));
  return check;
}

}  // namespace cocktail::experiment
