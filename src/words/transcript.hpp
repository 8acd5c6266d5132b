#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "words/textgrid.hpp"

namespace cocktail::words {

/// The words of a story, normalised and in order of time.
struct Transcript {
  /// The file that they come from.
  std::string source;
  std::vector<Interval> words;
};

/// Normalises the labels, drops those that hold no word, and checks the times.
Transcript make_transcript(std::vector<Interval> labels, const std::string& source);

/// Reads a TextGrid, or a table with the columns word, start_s and end_s. Without `tier`, a TextGrid's words
/// are in the tier called words or word, or in its only interval tier.
Transcript parse_transcript(std::string_view text, const std::string& source,
                            const std::optional<std::string>& tier = {});

/// Refuses words that end after the recording, which `audio` names.
void check_within(const Transcript& transcript, double seconds, const std::string& audio);

}  // namespace cocktail::words
