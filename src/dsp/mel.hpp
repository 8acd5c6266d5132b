#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dsp/stft.hpp"

namespace cocktail::dsp {

/// Energies in triangular bands, equally spaced in 2595·log10(1 + f/700) from 0 Hz to half the sample rate.
class LogMel {
 public:
  LogMel(int rate_hz, size_t window_samples, size_t hop_samples, size_t bands);

  /// (frames, bands) of log10(energy + 1e-6).
  std::vector<float> operator()(std::span<const float> signal, size_t frames);

 private:
  struct Weight {
    size_t band;
    size_t bin;
    float value;
  };

  size_t bands_;
  std::vector<Weight> weights_;
  Stft stft_;
};

}  // namespace cocktail::dsp
