#pragma once

#include <span>
#include <string>
#include <vector>

#include "stats/strata.hpp"
#include "studies/masking/settings.hpp"
#include "words/checklist.hpp"

namespace cocktail::masking {

using Words = std::span<const words::ListedWord>;
using Sheets = std::span<const words::Sheet>;

inline constexpr size_t kFewestWords = 4;

/// The answers that are tested together.
struct Condition {
  std::string name;
  /// Those of the stimuli that it was given, as indices of the study's words.
  std::vector<size_t> words;
  /// The paper's times-heard score of each: ticks divided by occurrences.
  std::vector<double> heard;
  /// What the tests use: the same, as if each stimulus had had their mean number of sheets. Otherwise a
  /// stimulus with more sheets would seem better heard.
  std::vector<double> score;
  /// Of positions in `words`.
  stats::Strata strata;
};

/// Groups the positions in `chosen`, which holds indices of the study's words.
stats::Strata strata_of(Words words, std::span<const size_t> chosen, const StrataSettings& settings);

/// One for each kind of listening: undirected first, and then by name.
std::vector<Condition> listening_conditions(Words words, Sheets sheets, const StrataSettings& strata);

/// "directed followed" and "directed ignored", for each kind of listening whose sheets say which story was
/// attended, if it has enough words. Different listeners score either story's words, so scores are scaled to
/// the same number of sheets and strata never span stories.
std::vector<Condition> attended_conditions(Words words, Sheets sheets, StrataSettings strata);

/// In natural order.
std::vector<std::string> listeners_of(Sheets sheets);

/// Sums over one kind of listening.
struct ListenerTable {
  /// (listener, word).
  std::vector<double> ticks;
  std::vector<double> presentations;
  /// (listener): the foils on all of their sheets.
  std::vector<double> foil_presentations;
  /// (listener); NaN where there was nothing to tick.
  std::vector<double> hit_rate;
  std::vector<double> false_alarm_rate;
};

ListenerTable tabulate(Words words, Sheets sheets, const std::string& listening);

}  // namespace cocktail::masking
