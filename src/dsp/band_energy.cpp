#include "dsp/band_energy.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "dsp/fft.hpp"

namespace cocktail::dsp {
namespace {

constexpr size_t kFftSize = 4 * kLongestResponse;

template <class T>
std::span<const std::complex<float>> transform_padded(RealFft& fft, std::span<const T> values) {
  std::fill(std::ranges::copy(values, fft.signal().begin()).out, fft.signal().end(), 0.0F);
  fft.forward();
  return fft.spectrum();
}

}  // namespace

std::vector<double> energy_spectrum(std::span<const float> signal) {
  // Adding overlapping segments and taking their overlaps away counts each pair of nearby samples once.
  constexpr size_t kSegment = kFftSize - kLongestResponse;
  RealFft fft(kFftSize);
  std::vector<double> spectrum(fft.spectrum().size());
  const auto add = [&](size_t start, size_t length, double sign) {
    const auto bins = transform_padded(fft, signal.subspan(start, std::min(length, signal.size() - start)));
    for (size_t bin = 0; bin < bins.size(); ++bin) spectrum[bin] += sign * std::norm(bins[bin]);
  };
  for (size_t start = 0; start < signal.size(); start += kSegment - kLongestResponse) {
    add(start, kSegment, 1);
    if (start > 0) add(start, kLongestResponse, -1);
  }
  return spectrum;
}

std::vector<double> band_energies(const Gammatone& bank, std::span<const double> spectrum) {
  RealFft fft(kFftSize);
  std::vector<double> energies(bank.channels());
  for (size_t channel = 0; channel < energies.size(); ++channel) {
    const std::vector<double> response = bank.impulse_response(channel);
    ensure(response.size() <= kLongestResponse, "a filter rings for too long");
    const auto gains = transform_padded(fft, std::span(response));
    for (size_t bin = 0; bin < gains.size(); ++bin) {
      const double mirrored = bin == 0 || bin == kFftSize / 2 ? 1 : 2;
      energies[channel] += mirrored * spectrum[bin] * std::norm(gains[bin]) / kFftSize;
    }
  }
  return energies;
}

}  // namespace cocktail::dsp
