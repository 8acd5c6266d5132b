#pragma once

#include <span>
#include <vector>

/// Tells clips of a talker from clips of the room.
namespace cocktail::speech {

/// What a clip's sound above 250 Hz does.
struct Activity {
  /// That of its loud parts.
  float level_db;
  /// How often its level rises or falls by 6 dB. Speech does so twice in most syllables, and hum, hiss and
  /// the ticks of a clock never do.
  int swings;
};

Activity activity_of(std::span<const float> clip, int rate_hz);

/// Which of one recording's clips hold the talker: those that are modulated as speech is, and are within
/// 35 dB of the loud ones among them.
std::vector<bool> find_speech(std::span<const Activity> clips);

}  // namespace cocktail::speech
