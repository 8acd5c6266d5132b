#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/setting.hpp"
#include "story/source.hpp"
#include "studies/masking/grid.hpp"
#include "words/answers.hpp"

namespace cocktail::masking {

inline constexpr int kRateHz = 16000;
inline const std::vector<std::string> kMeasures = {"temporal", "spectral"};

struct StimulusSettings {
  std::string name;
  std::array<story::Source, 2> stories;
};

enum class Noise { kRandom, kExpected };

/// What all cells of the grid share.
struct MaskSettings {
  double low_hz = 80;
  double high_hz = 5000;
  Noise noise = Noise::kRandom;
  double snr_db = 0;
  /// Whether temporal overlap leaves out the frames in which neither story is active.
  bool sounding_only = true;
};

/// What words must have in common to be shuffled with each other.
struct StrataSettings {
  bool occurrences = true;
  bool stimulus = true;
  bool story = true;
};

struct SimulationSettings {
  int64_t listeners;
  int64_t presentations;
  /// The checklist's size for each story, unless `words` spells it out.
  int64_t words_per_story;
  int64_t max_occurrences;
  std::vector<std::string> words;
  int64_t foils;
  /// The overlap that listeners depend on, as an index of kMeasures.
  size_t measure;
  double slope;
  double directed_slope;
  /// The log-odds by which undirected listeners hear story 1 more than story 2, whatever the overlaps.
  double story_advantage;
};

/// The axes of power planning, each of which replaces one value of the simulation.
struct PowerSettings {
  std::vector<double> slope;
  std::vector<int64_t> words;
  std::vector<int64_t> listeners;
  /// For each point.
  int64_t studies;
  /// For each study.
  int64_t permutations;
  int64_t bootstrap;
};

struct Settings {
  std::vector<StimulusSettings> stimuli;
  /// One of these two.
  std::filesystem::path responses;
  std::optional<SimulationSettings> simulation;
  words::Selection selection;
  /// Listed words that the user knows to be in no story, normalised.
  std::set<std::string> foils;
  /// Only with `simulation`.
  std::optional<PowerSettings> power;
  bool synthetic_voices;

  Grid grid;
  /// The cell at which the search starts.
  size_t start;
  MaskSettings masks;
  StrataSettings strata;
  int64_t permutations;
  int64_t bootstrap;
  std::optional<std::string> example_word;

  /// Where the checklists come from, for messages.
  std::string source_of_words() const {
    return simulation ? "masking.responses.simulate.words" : responses.string();
  }
};

Settings read_settings(const config::Setting& section);

}  // namespace cocktail::masking
