#pragma once

#include <span>
#include <string>
#include <vector>

#include "words/transcript.hpp"

namespace cocktail::story {

/// All that check_pauses() needs of a recording: its level in dB every 20 ms, without the hum and rumble that
/// would fill its pauses.
std::vector<float> levels_of(std::span<const float> samples, int rate_hz);

/// Refuses a full transcript whose pauses plainly do not match those of the recording, which `audio` names.
/// Times of only some words pass, and so do times or sounds that have too few pauses to tell by.
void check_pauses(const words::Transcript& transcript, std::span<const float> levels_db,
                  const std::string& audio);

inline void check_pauses(const words::Transcript& transcript, std::span<const float> samples, int rate_hz,
                         const std::string& audio) {
  check_pauses(transcript, levels_of(samples, rate_hz), audio);
}

}  // namespace cocktail::story
