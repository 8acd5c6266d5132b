#pragma once

#include <array>

#include "experiment/pauses.hpp"

namespace cocktail::experiment {

/// Two stories of equal length and energy.
struct Mixture {
  std::array<Story, 2> stories;
  Coincidence before;
  Coincidence after;

  audio::Sound sum() const;
};

/// Lines the pauses up if the settings ask for it, and scales each story to a mean square of 1.
Mixture mix(std::array<Story, 2> stories, const PauseSettings& settings);

/// Scales a sound to the mean square of a mixture, which is 2.
void match_mixtures(audio::Sound& sound);

float peak_of(const audio::Sound& sound);
void scale(audio::Sound& sound, double gain);

}  // namespace cocktail::experiment
