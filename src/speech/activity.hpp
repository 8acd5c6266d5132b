#pragma once

#include <span>

/// Tells clips of a talker from clips of the room.
namespace cocktail::speech {

/// What a clip's sound above 250 Hz does.
struct Activity {
  /// That of its loud parts.
  float level_db;
  /// Whether its level rises or falls by 6 dB at least four times, as it does in two syllables. That of hum,
  /// hiss and the ticks of a clock never does.
  bool is_modulated;
};

Activity activity_of(std::span<const float> clip, int rate_hz);

/// Whether the clip's loud parts have a pitch for some of the time, and a spectrum that changes. Footsteps
/// and knocks lack the first, and beeps the second. So does some speech in a very noisy or echoing room.
bool has_voice(std::span<const float> clip, int rate_hz);

}  // namespace cocktail::speech
