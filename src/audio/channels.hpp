#pragma once

#include "audio/sound.hpp"

namespace cocktail::audio {

/// As read_sound, but keeps the channels apart: first the left, and then the right.
std::vector<Sound> read_channels(const std::filesystem::path& path, int rate_hz);

}  // namespace cocktail::audio
