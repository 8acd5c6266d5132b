#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "experiment/headphones.hpp"
#include "experiment/online.hpp"
#include "story/source.hpp"

/// The listening experiment of Marchegiani et al. (2011), section II-B.
namespace cocktail::experiment {

/// Normalised words that the user gave.
struct WordList {
  /// The file or key that they come from. Empty if none were given.
  std::string source;
  std::vector<std::string> words;
};

struct StimulusSettings {
  std::string name;
  std::array<story::Source, 2> stories;
  /// What the page calls each story. Empty to name it by its commonest words.
  std::array<std::string, 2> topics;
  /// Either the whole checklist, or one or both of the sources of foils.
  WordList checklist;
  WordList foils;
  WordList related;
  /// The level of story 1 minus that of story 2.
  double tmr_db = 0;
};

struct ChecklistSettings {
  size_t per_story = 12;
  size_t foils = 24;
  size_t max_occurrences = 5;
};

struct PauseSettings {
  bool align = true;
  /// What a silence between sentences may become.
  double min_s = 0.25;
  double max_s = 1.2;
};

struct HeadphoneSettings {
  /// The right answers that pass an attempt.
  int pass_mark = kHeadphoneTrials;
  int attempts = 2;
  /// Whether a listener who fails them all is turned away.
  bool required = false;
};

/// Which story a directed listener follows.
enum class Follow { kChosen, kFirst, kAlternating };

struct Settings {
  int64_t seed;
  std::string title;
  int rate_hz;
  std::vector<StimulusSettings> stimuli;
  ChecklistSettings checklist;
  PauseSettings pauses;
  /// Undirected first.
  std::vector<std::string> listening;
  /// One for each group of listeners.
  std::vector<std::string> protocols;
  /// For welcome, undirected and directed.
  std::map<std::string, std::string> instructions;
  Follow follow = Follow::kChosen;
  /// The texts of those screens. Empty for none.
  std::string consent;
  std::string debrief;
  /// Whether the volume is set with noise, and not with a voice.
  bool calibration_noise = false;
  std::optional<HeadphoneSettings> headphone_check;
  OnlineSettings online;
};

/// Reads the experiment's YAML, and the lists of words and texts that it names.
Settings read_settings(const config::Setting& root);

}  // namespace cocktail::experiment
