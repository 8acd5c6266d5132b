#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "words/textgrid.hpp"

namespace cocktail::words {

/// Whether the first line starts with two numbers and a tab, as Audacity's labels do.
bool is_label_track(std::string_view text);

/// Audacity's labels: the start, end and text of each, parted by tabs, without a header.
std::vector<Interval> parse_label_track(std::string_view text, const std::string& source);

/// A table with columns for the word, its start and its end. One that mixes words and phones, as the Montreal
/// Forced Aligner's does, gives a tier for each. Any other gives one tier without a name.
std::vector<Tier> parse_time_table(std::string_view text, const std::string& source);

}  // namespace cocktail::words
