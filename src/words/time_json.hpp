#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "words/textgrid.hpp"

namespace cocktail::words {

bool is_json(std::string_view text);

/// Reads the JSON of Whisper and its kin as one tier without a name: `segments` that each hold `words`, one
/// list of `words`, or Hugging Face's `chunks`. Reads the `tiers` of the Montreal Forced Aligner's JSON too.
std::vector<Tier> parse_time_json(std::string_view text, const std::string& source);

}  // namespace cocktail::words
