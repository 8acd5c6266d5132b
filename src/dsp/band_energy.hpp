#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dsp/gammatone.hpp"

/// The energy that a long signal leaves in each channel of a filterbank, without filtering it.
namespace cocktail::dsp {

/// The longest impulse response for which these energies are exact.
inline constexpr size_t kLongestResponse = 4096;

/// A spectrum that holds the signal's exact autocorrelation up to that lag. Spectra of signals may be added.
std::vector<double> energy_spectrum(std::span<const float> signal);

/// Each channel's sum of squared outputs, including what rings on after the signal ends.
std::vector<double> band_energies(const Gammatone& bank, std::span<const double> spectrum);

}  // namespace cocktail::dsp
