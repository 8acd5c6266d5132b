#pragma once

#include <span>
#include <string>

#include "words/transcript.hpp"

namespace cocktail::story {

/// Refuses a full transcript whose pauses plainly do not match those of the recording, which `audio` names.
/// Times of only some words pass, and so do times or sounds that have too few pauses to tell by.
void check_pauses(const words::Transcript& transcript, std::span<const float> samples, int rate_hz,
                  const std::string& audio);

}  // namespace cocktail::story
