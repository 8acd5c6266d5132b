#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace cocktail::dsp {

/// Transforms of real signals of one length, unnormalised. Use one object per thread.
class RealFft {
 public:
  explicit RealFft(size_t size);
  RealFft(const RealFft&) = delete;
  RealFft& operator=(const RealFft&) = delete;
  ~RealFft();

  /// `size` samples.
  std::span<float> signal();
  /// size / 2 + 1 bins.
  std::span<std::complex<float>> spectrum();

  void forward();
  /// Overwrites the spectrum, and leaves `size` times the signal.
  void inverse();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::vector<float> periodic_hann(size_t size);

std::string fftw_version();

}  // namespace cocktail::dsp
