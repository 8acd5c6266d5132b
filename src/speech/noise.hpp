#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"

namespace cocktail::speech {

double rms_of(std::span<const float> samples);

/// Steady Gaussian noise with an expected RMS of 1, and the mean long-term spectrum of these talkers. Each
/// counts equally, by the first seconds of their speech.
std::vector<float> speech_shaped_noise(const std::vector<std::span<const float>>& talkers, size_t samples,
                                       RandomKey key);

}  // namespace cocktail::speech
