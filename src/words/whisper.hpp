#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "words/textgrid.hpp"

namespace cocktail::words {

bool is_json(std::string_view text);

/// The words of the JSON that Whisper and its kin write: a list of `segments` that each hold `words`, or one
/// list of `words`. Each has a `word` or `text`, and a `start` and `end` unless it could not be timed.
std::vector<Interval> parse_whisper(std::string_view text, const std::string& source);

}  // namespace cocktail::words
