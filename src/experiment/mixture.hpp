#pragma once

#include <array>

#include "experiment/pauses.hpp"

namespace cocktail::experiment {

/// The mean square of two stories together, until the common gain is applied.
inline constexpr double kMixturePower = 2;

/// Two stories of equal length.
struct Mixture {
  std::array<Story, 2> stories;
  Coincidence before;
  Coincidence after;

  audio::Sound sum() const;
};

/// Lines the pauses up if the settings ask for it, and shares kMixturePower out so that the first story is
/// `tmr_db` above the second.
Mixture mix(std::array<Story, 2> stories, const PauseSettings& settings, double tmr_db = 0);

/// Scales a sound to the mean square of a mixture.
void match_mixtures(audio::Sound& sound);

float peak_of(const audio::Sound& sound);
void scale(audio::Sound& sound, double gain);

}  // namespace cocktail::experiment
