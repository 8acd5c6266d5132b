#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "words/textgrid.hpp"

namespace cocktail::words {

/// Why an occurrence of a word cannot be measured.
struct Flaw {
  size_t line = 0;
  /// Completes "The word ...".
  std::string problem;
};

/// The words of a story, normalised and in order of time.
struct Transcript {
  /// The file that they come from.
  std::string source;
  std::vector<Interval> words;
  /// Words that are said at least once without usable times. They can be neither listed words nor foils.
  std::map<std::string, Flaw> untimed;
  /// The words of the file's other tiers, each with the name of one that holds it.
  std::map<std::string, std::string> other_tiers;
};

/// Normalises the labels, drops those that hold no word, and checks the times.
Transcript make_transcript(std::vector<Interval> labels, const std::string& source);

/// Reads a TextGrid, a table, Audacity's labels or aligners' JSON. Without `tier`, the words of a file with
/// tiers are in the one called words or word, or in its only one.
Transcript parse_transcript(std::string_view text, const std::string& source,
                            const std::optional<std::string>& tier = {});

/// Takes words that end after the recording, which `audio` names, for untimed. Refuses the transcript if many
/// end long after it, or any by half a minute.
void fit_within(Transcript& transcript, double seconds, const std::string& audio);

}  // namespace cocktail::words
