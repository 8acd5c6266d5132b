#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/section.hpp"
#include "story/source.hpp"
#include "studies/masking/grid.hpp"
#include "words/answers.hpp"

namespace cocktail::masking {

inline constexpr int kRateHz = 16000;
inline const std::vector<std::string> kMeasures = {"temporal", "spectral"};

inline constexpr config::Range<int64_t> kChannels = {2, 512};
inline constexpr config::Range<double> kWindowMs = {1, 1000};
inline constexpr config::Range<double> kDecibels = {-100, 100};
inline constexpr config::Range<double> kLogOdds = {-100, 100};

struct StimulusSettings {
  std::string name;
  std::array<story::Source, 2> stories;
  /// Whether the stories keep their difference in level, or are scaled to the same energy.
  bool recorded_levels = false;
};

enum class Noise { kRandom, kExpected };

/// What all cells of the grid share.
struct MaskSettings {
  double low_hz;
  double high_hz;
  Noise noise;
  double snr_db;
  /// Whether temporal overlap leaves out the frames in which neither story is active.
  bool sounding_only;
};

/// What words must have in common to be shuffled with each other.
struct StrataSettings {
  bool occurrences = true;
  bool stimulus = true;
  bool story = true;
  /// For single trials, each one's stratum, which replaces those three.
  std::vector<size_t> of_trials;
};

/// Lets fingerprints hold them.
inline auto format_as(const StrataSettings& strata) {
  return std::tuple(strata.occurrences, strata.stimulus, strata.story,
                    hash_values(std::span(strata.of_trials)));
}

struct SimulationSettings : config::Section {
  int64_t listeners = integer("listeners", {1, 1000}, 10, {"design"});
  int64_t presentations = integer("presentations", {1, 20}, 3, {"design", "power"});
  /// The checklist, if it is spelt out. Otherwise it is drawn, with this many words from each story.
  std::vector<std::string> words = listed_words();
  int64_t words_per_story = words.empty() ? integer("words", {2, 10'000}, 12, {"design"}) : 0;
  int64_t max_occurrences = integer("max_occurrences", {1, 1000}, 5, {"design", "pool"});
  int64_t foils = integer("foils", {0, 1000}, 24, {"design"});
  /// The overlap that listeners depend on, as an index of kMeasures.
  size_t measure = choice_as<size_t>("measure", kMeasures, "temporal", {"answers", "power"});
  double slope = number("slope", kLogOdds, -0.75, {"answers"});
  double directed_slope = number("directed_slope", kLogOdds, 0, {"answers", "power"});
  /// The log-odds by which undirected listeners hear story 1 more than story 2, whatever the overlaps.
  double story_advantage = number("story_advantage", kLogOdds, 0, {"answers", "power"});

 private:
  std::vector<std::string> listed_words();
};

struct PowerSettings : config::Section {
  /// Each of these three replaces one value of the simulation.
  std::vector<double> slope = numbers("slope", kLogOdds, "[0, -0.25, -0.5, -0.75]");
  std::vector<int64_t> words = integers("words", {2, 1000}, "[6, 12, 24]");
  std::vector<int64_t> listeners = integers("listeners", {1, 1000}, "[2, 4, 8, 16, 32]");
  /// For each of their combinations.
  int64_t studies = count("studies", {1, 100'000}, 400);
  /// For each study.
  int64_t permutations = count("permutations", {19, 100'000}, 499, {"power"});
  int64_t bootstrap = count("bootstrap", {100, 100'000}, 200, {"power"});
};

struct GridSettings : config::Section {
  Grid cells{integers("channels", kChannels, "[8, 16, 32, 64, 128]"),
             numbers("window_ms", kWindowMs, "[5, 10, 20, 40, 80]"),
             numbers("lc_db", kDecibels, "{from: -22, to: 22, step: 2}")};
};

struct StartSettings : config::Section {
  inline static const Tasks kTasks = {"search", "contrast", "example", "power"};
  Point point{integer("channels", kChannels, 32, kTasks), number("window_ms", kWindowMs, 20, kTasks),
              number("lc_db", kDecibels, -4, kTasks)};
};

/// The sweep's `masking` section.
struct Settings : config::Section {
  Grid grid = section<GridSettings>("grid").cells;
  /// The cell at which the search starts.
  size_t start = grid.nearest(section<StartSettings>("start").point);
  MaskSettings masks{
      .low_hz = number("low_hz", {20, 7000}, 80, {"slice", "example", "predictors"}),
      .high_hz = number("high_hz", {21, 7900}, 5000, {"slice", "example", "predictors"}),
      .noise = choice_as<Noise>("noise", {"random", "expected"}, "random", {"spectrum"}),
      .snr_db = number("snr_db", kDecibels, 0, {"slice", "example"}),
      .sounding_only = choice("duration", {"sounding", "all"}, "sounding", {"slice"}) == "sounding"};
  int64_t permutations = count("permutations", {1, 5'000'000}, 10'000, {"shuffles", "search", "rivals"});
  int64_t bootstrap = count("bootstrap", {100, 1'000'000}, 10'000, {"contrast"});
  bool synthetic_voices = flag("synthetic_voices", false);

  // The keys from here on have forms of their own.
  /// Empty with `trials`.
  std::vector<StimulusSettings> stimuli;
  /// One of these three.
  std::filesystem::path trials;
  std::filesystem::path responses;
  std::optional<SimulationSettings> simulation;
  words::Selection selection;
  /// Listed words that the user knows to be in no story, normalised.
  std::set<std::string> foils;
  /// Only with `simulation`.
  std::optional<PowerSettings> power;
  /// For stories; and for trials, the columns that define their strata.
  StrataSettings strata;
  std::vector<std::string> stratum_columns;
  /// As typed.
  std::optional<std::string> example_word;

  static Settings read(const config::Setting& section, config::Grid& axes);

  /// Where the checklists come from, for messages.
  std::string source_of_words() const {
    if (!trials.empty()) return trials.string();
    return simulation ? "masking.responses.simulate.words" : responses.string();
  }
};

}  // namespace cocktail::masking
