#pragma once

#include <vector>

#include "studies/masking/answers/conditions.hpp"
#include "studies/masking/masks/sounds.hpp"
#include "studies/masking/masks/stories.hpp"

namespace cocktail::masking {

inline const std::string kGroup = "/masking";
inline const std::string kPowerGroup = "/masking/power";

/// What the user's files say: who heard which words, and where those are.
struct Design {
  /// Empty for single trials.
  std::vector<Stories> stimuli;
  Sounds sounds;
  /// Of each stimulus or trial.
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> checklists;
  /// By stimulus, and then in the order of its checklist.
  std::vector<words::ListedWord> words;
  /// For single trials, whose words go by the trials' names: what was said, if the table tells.
  std::vector<std::string> scored_words;
  /// The listed words that neither story holds.
  std::vector<std::string> foils;
  /// Blank if the listeners are simulated.
  std::vector<words::Sheet> sheets;
  words::Details details;
  /// Whether the table of trials gives counts of listeners.
  bool counted = false;
  StrataSettings strata;
  /// The word whose masks are stored.
  size_t example = 0;
};

/// Refuses words that are too long or too many to measure.
void check_words(const Design& design, const Settings& settings);

/// Reads all of the study's files, and refuses what cannot be analysed.
Design prepare_design(engine::Planner& planner, const Settings& settings, RandomKey key);

/// What /masking holds without any task: its scales and attributes, and who was given which words.
store::Dataset describe(const Design& design, const Settings& settings);

}  // namespace cocktail::masking
