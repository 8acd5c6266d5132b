#include "dsp/gammatone.hpp"

#include <cmath>
#include <numbers>

#include "dsp/gammatone_kernel.hpp"

namespace cocktail::dsp {
namespace {

double gain_of(double decay) { return std::pow(decay, 4) / 3; }

}  // namespace

std::vector<double> erb_centres(size_t channels, double low_hz, double high_hz) {
  constexpr double kSlope = 0.00437;  // The ERB number is 21.4·log10(1 + 0.00437·f).
  std::vector<double> centres(channels);
  for (size_t channel = 0; channel < channels; ++channel) {
    const double fraction = static_cast<double>(channel) / static_cast<double>(channels - 1);
    centres[channel] =
        std::expm1(std::lerp(std::log1p(kSlope * low_hz), std::log1p(kSlope * high_hz), fraction)) / kSlope;
  }
  return centres;
}

Gammatone::Gammatone(std::span<const double> centres_hz, double rate_hz) {
  const double radians_per_hz = 2 * std::numbers::pi / rate_hz;
  for (const double centre_hz : centres_hz) {
    decays_.push_back(radians_per_hz * 1.019 * (24.7 + centre_hz / 9.26449));
    poles_.push_back(std::polar(std::exp(-decays_.back()), radians_per_hz * centre_hz));
  }
}

std::vector<float> Gammatone::block_energies(std::span<const float> signal, size_t block_samples) const {
  PoleBank bank;
  for (size_t channel = 0; channel < channels(); ++channel) {
    bank.real.push_back(static_cast<float>(poles_[channel].real()));
    bank.imaginary.push_back(static_cast<float>(poles_[channel].imag()));
    bank.gain.push_back(static_cast<float>(gain_of(decays_[channel])));
  }
  std::vector<float> energies(signal.size() / block_samples * channels());
  filter_blocks(bank, signal, block_samples, energies);
  return energies;
}

std::vector<double> Gammatone::impulse_response(size_t channel) const {
  constexpr double kTimeConstants = 41;
  std::vector<double> response(static_cast<size_t>(kTimeConstants / decays_[channel]));
  std::complex<double> power = gain_of(decays_[channel]);
  for (size_t n = 0; n < response.size(); ++n, power *= poles_[channel]) {
    response[n] = static_cast<double>(n * n * n) * power.real();
  }
  return response;
}

}  // namespace cocktail::dsp
