#pragma once

#include <vector>

#include "audio/sound.hpp"
#include "core/random.hpp"

namespace cocktail::experiment {

/// Steady noise with the long-term spectrum and the mean square of the mixtures.
audio::Sound calibration_noise(const std::vector<audio::Sound>& mixtures, RandomKey key);

}  // namespace cocktail::experiment
