#include "experiment/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "dsp/fft.hpp"
#include "experiment/mixture.hpp"

namespace cocktail::experiment {
namespace {

/// Long enough for a sound level meter to settle.
constexpr size_t kSeconds = 10;
constexpr double kFadeSeconds = 0.01;

/// Summed over all pieces of the transform's length. A sound's last piece is padded with zeros.
std::vector<double> power_spectrum(const std::vector<audio::Sound>& sounds, dsp::RealFft& fft) {
  std::vector<double> power(fft.spectrum().size());
  for (const audio::Sound& sound : sounds) {
    for (size_t start = 0; start < sound.samples.size(); start += fft.signal().size()) {
      std::ranges::fill(fft.signal(), 0.F);
      std::copy_n(&sound.samples[start], std::min(fft.signal().size(), sound.samples.size() - start),
                  fft.signal().begin());
      fft.forward();
      for (size_t bin = 0; bin < power.size(); ++bin) power[bin] += std::norm(fft.spectrum()[bin]);
    }
  }
  return power;
}

}  // namespace

audio::Sound calibration_noise(const std::vector<audio::Sound>& mixtures, RandomKey key) {
  const int rate_hz = mixtures[0].rate_hz;
  const size_t length = kSeconds * rate_hz;
  dsp::RealFft fft(length);
  const std::vector<double> power = power_spectrum(mixtures, fft);
  Random random(key);
  for (size_t bin = 0; bin < power.size(); ++bin)
    fft.spectrum()[bin] = std::polar(std::sqrt(power[bin]), 2 * std::numbers::pi * random.uniform());
  fft.inverse();
  audio::Sound noise{{fft.signal().begin(), fft.signal().end()}, rate_hz};
  for (size_t i = 0; i < length; ++i) {
    const double edge_s = static_cast<double>(std::min(i, length - 1 - i)) / rate_hz;
    noise.samples[i] *= static_cast<float>(std::min(1.0, edge_s / kFadeSeconds));
  }
  match_mixtures(noise);
  return noise;
}

}  // namespace cocktail::experiment
