#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cocktail::words {

/// A labelled stretch of a recording.
struct Interval {
  std::string text;
  double start_s = 0;
  double end_s = 0;
  /// Where its file gives it.
  size_t line = 0;
};

struct Tier {
  std::string name;
  std::vector<Interval> intervals;
};

/// The interval tiers of a Praat TextGrid in its long or short text form. `source` names it in errors.
std::vector<Tier> parse_textgrid(std::string_view text, const std::string& source);

}  // namespace cocktail::words
