#pragma once

#include <span>
#include <vector>

namespace cocktail::dsp {

/// From 16 kHz to the 10 kHz at which STOI is defined. The filter is that of pystoi and of Octave's
/// `resample`, because another one would now and then change which frames count as silent.
std::vector<float> resample_for_stoi(std::span<const float> samples);

}  // namespace cocktail::dsp
