#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cocktail::speech {

/// What a moment of a recording sounds like, in terms that survive a change of level, rate or format.
struct Frame {
  static constexpr double kPerSecond = 64;

  /// The coarse shape of the spectrogram over 0.4 s. A copy often has exactly the same, so it is looked up.
  uint32_t key;
  /// The fine shape, as in Haitsma and Kalker (2002). A copy has most bits the same, and the same words
  /// spoken again do not.
  uint32_t detail;
  /// How much the level rises here.
  int16_t slope_db;
  /// 1 if it is loud, and stands out from the background. Only such frames count as speech.
  int16_t active;
};

/// An audio fingerprint. Frame i is centred on i / kPerSecond seconds.
using Signature = std::vector<Frame>;

/// Only signatures of sounds at one rate can be compared. It must be from 8 to 16 kHz, and a multiple of
/// Frame::kPerSecond.
Signature signature_of(std::span<const float> samples, int rate_hz);

double active_seconds(std::span<const Frame> frames);

}  // namespace cocktail::speech
