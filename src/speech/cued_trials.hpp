#pragma once

#include "speech/mixtures.hpp"

/// Tests on talkers whom a network knows only from a cue.
namespace cocktail::speech {

/// A clip that may be used, and the sessions (such as a book's chapters) in which it starts and ends.
struct TestClip {
  ClipId id;
  int64_t first_session;
  int64_t last_session;
};

/// Two clips or more, of one talker.
using TestTalker = std::vector<TestClip>;

/// Mixtures of two talkers, with a cue for each. Every pair of talkers comes up once before any comes up
/// again, and so does each of a talker's clips. A cue is another clip of its talker, and is from another
/// session if it can be, so that matching the microphone does not pass for matching the voice.
MixtureTable draw_cued_trials(const std::vector<TestTalker>& talkers, int64_t count, RandomKey key);

}  // namespace cocktail::speech
