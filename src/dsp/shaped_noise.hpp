#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "dsp/fft.hpp"

namespace cocktail::dsp {

inline constexpr size_t kShapingTaps = 512;

/// The sum of the power spectra of all whole frames: 512 samples, periodic Hann window, hop 256.
std::vector<double> long_term_spectrum(std::span<const float> signal);

/// A linear-phase filter with that power spectrum, smoothed by the same window. Its squared taps sum to 1.
std::vector<float> shaping_taps(std::span<const double> spectrum);

/// Endless Gaussian noise through a filter. A sample depends only on the key and its position, so any stretch
/// can be made without those before it. Use one object per thread.
class ShapedNoise {
 public:
  ShapedNoise(std::span<const float> taps, RandomKey key);

  std::vector<float> samples(size_t first, size_t count);

 private:
  std::span<const float> chunk(size_t index);

  RandomKey key_;
  RealFft fft_;
  std::vector<std::complex<float>> response_;
};

}  // namespace cocktail::dsp
