#pragma once

#include <filesystem>
#include <optional>

#include "words/answers.hpp"

namespace cocktail::words {

/// The listener of answers that name none, and the kind of listening in a table without that column.
inline const std::string kAllListeners = "(all)";
inline const std::string kAllListening = "all";

/// A sound with one scored word or sentence, which any number of listeners may have heard.
struct Trial {
  std::string name;
  /// Its first row.
  size_t line = 0;
  /// One file with the target left and the masker right, or a file for each.
  std::vector<std::filesystem::path> files;
  /// The start and end of what was scored, unless that is the whole trial.
  std::optional<std::pair<double, double>> times_s;
  /// The first cell of the column `word`, if there is one.
  std::string word;
  /// Its cells in the columns that define the strata, spelt in one way.
  std::vector<std::string> stratum;
};

struct TrialTable {
  /// In the natural order of their names.
  std::vector<Trial> trials;
  /// Each trial is a stimulus whose checklist has one word. Counts become two sheets: heard and not heard.
  std::vector<Sheet> sheets;
  Details details;
  /// Whether the rows hold counts.
  bool counted = false;
};

/// Reads a table with the columns trial and heard, and audio or else target and masker. A row holds one
/// listener's answer or, with the column listeners, counts. Paths start from the folder of `source`, and
/// must exist. `strata` names columns.
TrialTable parse_trials(std::string_view text, const std::filesystem::path& source,
                        const std::vector<std::string>& strata, const Selection& selection);

}  // namespace cocktail::words
