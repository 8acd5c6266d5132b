#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "dsp/gammatone_kernel.hpp"

namespace cocktail::dsp {

/// Two or more frequencies, equally spaced in ERB number, ends included.
std::vector<double> erb_centres(size_t channels, double low_hz, double high_hz);

/// Fourth-order gammatone filters. With a = 2π·1.019·ERB(centre)/rate and p = exp(−a + 2πi·centre/rate), a
/// channel's impulse response is (a⁴/3)·n³·Re(pⁿ), and its gain at the centre is close to 1.
class Gammatone {
 public:
  Gammatone(std::span<const double> centres_hz, double rate_hz);

  size_t channels() const { return poles_.size(); }

  /// Filters from a state of rest, in single precision, and sums the squared output over each whole block.
  /// Returns (blocks, channels).
  std::vector<float> block_energies(std::span<const float> signal, size_t block_samples) const;

  /// Ends where it has fallen below 1e-13 of its peak.
  std::vector<double> impulse_response(size_t channel) const;

 private:
  std::vector<double> decays_;
  std::vector<std::complex<double>> poles_;
  std::vector<PolePowers> powers_;
};

}  // namespace cocktail::dsp
