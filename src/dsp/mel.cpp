#include "dsp/mel.hpp"

#include <algorithm>
#include <cmath>

namespace cocktail::dsp {

LogMel::LogMel(int rate_hz, size_t window_samples, size_t hop_samples, size_t bands)
    : bands_(bands), stft_({window_samples, hop_samples, 0, window_samples / 2 + 1}) {
  const auto edge_hz = [&](size_t edge) {
    return 700 *
           (std::pow(1 + rate_hz / 1400.0, static_cast<double>(edge) / static_cast<double>(bands + 1)) - 1);
  };
  for (size_t band = 0; band < bands; ++band) {
    const double low = edge_hz(band);
    const double centre = edge_hz(band + 1);
    const double high = edge_hz(band + 2);
    for (size_t bin = 0; bin <= window_samples / 2; ++bin) {
      const double hz = static_cast<double>(bin) * rate_hz / static_cast<double>(window_samples);
      const double weight = std::min((hz - low) / (centre - low), (high - hz) / (high - centre));
      if (weight > 0) weights_.push_back({band, bin, static_cast<float>(weight)});
    }
  }
}

std::vector<float> LogMel::operator()(std::span<const float> signal, size_t frames) {
  const std::vector<std::complex<float>> spectrum = stft_(signal, frames);
  std::vector<float> energy(frames * bands_);
  for (const auto& [band, bin, weight] : weights_) {
    for (size_t frame = 0; frame < frames; ++frame) {
      energy[frame * bands_ + band] += weight * std::norm(spectrum[bin * frames + frame]);
    }
  }
  for (float& value : energy) value = std::log10(value + 1e-6F);
  return energy;
}

}  // namespace cocktail::dsp
