#pragma once

#include <array>
#include <vector>

#include "audio/sound.hpp"
#include "experiment/settings.hpp"
#include "story/source.hpp"
#include "words/transcript.hpp"

namespace cocktail::experiment {

struct Stretch {
  double start_s;
  double end_s;
};

/// The stretches of unbroken speech in one sentence, in order.
using Sentence = std::vector<Stretch>;

struct Story {
  audio::Sound sound;
  words::Transcript transcript;
  std::vector<Sentence> sentences;
};

/// Speaks a short text of the program's own.
Story speak_phrase(const std::string& voice, const std::string& text, int rate_hz);

/// Speaks or decodes a story. In a recording, any pause of `pauses.min_s` or more ends a sentence, and loud
/// sound that no word is timed to counts as speech.
Story load_story(const story::Source& source, const Settings& settings);

double energy_of(const audio::Sound& sound, Stretch stretch);

}  // namespace cocktail::experiment
