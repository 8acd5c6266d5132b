#pragma once

#include <string>
#include <vector>

#include "audio/sound.hpp"

namespace cocktail::audio {

/// Enough of a recording to know it again in another format, even a lossy one.
struct Signature {
  static constexpr size_t kEnvelopeFrames = 280;

  std::string hash;
  double seconds = 0;
  /// The level of up to 5.6 s from the middle, every 20 ms, and then zeros. Not from the start, where the
  /// chapters of a book may all have the same announcement.
  std::vector<float> envelope;
};

Signature signature_of(const Sound& sound);

/// Whether the samples are equal or, from 3 s up, the lengths nearly are and the levels rise and fall
/// together. Both must be of sounds at one rate.
bool same_recording(const Signature& first, const Signature& second);

}  // namespace cocktail::audio
