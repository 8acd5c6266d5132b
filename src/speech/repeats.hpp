#pragma once

#include <optional>
#include <span>
#include <vector>

#include "speech/signature.hpp"

/// Finds speech that occurs twice, wherever in a recording it lies and whatever surrounds it. The time that
/// this takes grows as the hours of speech do.
namespace cocktail::speech {

/// The frames of a recording from `begin` up to `end`, which repeat part of the recording `source`.
struct Repeat {
  int64_t begin;
  int64_t end;
  int64_t source;
};

/// Those of one recording, in order and apart. They take in the pauses between them and at the recording's
/// ends, so a recording with no speech of its own is covered whole.
using Repeats = std::vector<Repeat>;

/// For each recording, what has occurred before, in it or in an earlier one.
std::vector<Repeats> find_repeats(std::span<const Signature> recordings, int threads = 1);

/// For each recording, what occurs in one of the `sources` too.
std::vector<Repeats> find_shared(std::span<const Signature> recordings, std::span<const Signature> sources,
                                 int threads = 1);

/// Whether the repeats cover all of the recording.
bool is_whole(const Signature& recording, const Repeats& repeats);

/// A recording with more speech than this, its pauses aside, is no announcement.
inline constexpr double kLongestAnnouncementSeconds = 15;

/// One of a talker's recordings that shares more with other talkers than an announcement or a beep would: one
/// that is shared whole and has over `longest_s` of speech or, if over half of the talker's speech is shared,
/// the worst.
std::optional<size_t> find_misplaced(std::span<const Signature> recordings, std::span<const Repeats> shared,
                                     double longest_s);

/// The speech within the repeats, not counting its pauses.
double active_seconds(const Signature& recording, const Repeats& repeats);

}  // namespace cocktail::speech
