#pragma once

#include <array>
#include <vector>

#include "audio/sound.hpp"
#include "core/random.hpp"

/// The headphone check of Milne et al. (2021). Of three noises, one has a narrow band inverted in the right
/// ear. Over headphones that band is heard as a faint tone (Huggins pitch), which neither ear's sound holds.
namespace cocktail::experiment {

inline constexpr int kHeadphoneTrials = 6;

struct HeadphoneTrial {
  /// Left and right: three noises with silence between them.
  std::array<audio::Sound, 2> ears;
  /// The noise that holds the tone, from 1 to 3.
  int target;
};

struct HeadphoneCheck {
  /// It has a real tone in its second noise, to show what to listen for.
  HeadphoneTrial example;
  /// Each noise is the target equally often. The page shuffles them.
  std::vector<HeadphoneTrial> trials;
};

/// Each noise has the given mean square.
HeadphoneCheck make_headphone_check(int rate_hz, double mean_square, RandomKey key);

}  // namespace cocktail::experiment
