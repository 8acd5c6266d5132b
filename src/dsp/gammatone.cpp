#include "dsp/gammatone.hpp"

#include <cmath>
#include <numbers>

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
  for (size_t channel = 0; channel < channels(); ++channel) {
    const size_t lane = channel % kGroupChannels;
    if (lane == 0) powers_.resize(powers_.size() + kChunkSamples + 1);
    std::complex<double> power = 1;
    for (PolePowers& step : std::span(powers_).last(kChunkSamples + 1)) {
      const std::complex<double> inverse = gain_of(decays_[channel]) / power;
      step.in_re[lane] = static_cast<float>(inverse.real());
      step.in_im[lane] = static_cast<float>(inverse.imag());
      step.out_re[lane] = static_cast<float>(power.real());
      step.out_im[lane] = static_cast<float>(power.imag());
      power *= poles_[channel];
    }
  }
}

std::vector<float> Gammatone::block_energies(std::span<const float> signal, size_t block_samples) const {
  std::vector<float> energies(signal.size() / block_samples * channels());
  filter_blocks(powers_.data(), channels(), signal.data(), block_samples, energies);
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
