#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace cocktail::words {

/// Stands for a time that a file does not give.
inline constexpr double kUntimed = std::numeric_limits<double>::quiet_NaN();

/// A labelled stretch of a recording.
struct Interval {
  std::string text;
  double start_s = 0;
  double end_s = 0;
  /// Where its file gives it, or 0.
  size_t line = 0;
};

struct Tier {
  std::string name;
  std::vector<Interval> intervals;
};

bool is_textgrid(std::string_view text);

/// The interval tiers of a Praat TextGrid in its long, short or chronological text form. `source` names it in
/// errors.
std::vector<Tier> parse_textgrid(std::string_view text, const std::string& source);

}  // namespace cocktail::words
