#pragma once

#include <filesystem>

#include "audio/sound.hpp"

/// Faults of a recorder that would otherwise set the level of the speech. A sound without them keeps every
/// sample as it is.
namespace cocktail::speech {

/// Subtracts a DC offset, whether it is steady, drifts or jumps.
void remove_offset(audio::Sound& sound);

/// Mutes each impulse of up to about 15 ms that stands well above all the speech within 2 s of it, and turns
/// down knocks and crackle of up to 0.1 s.
void remove_clicks(audio::Sound& sound);

/// audio::read_sound, and then both of those.
audio::Sound read_speech(const std::filesystem::path& path, int rate_hz);

}  // namespace cocktail::speech
