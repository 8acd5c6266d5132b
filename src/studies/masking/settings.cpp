#include "studies/masking/settings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "words/text.hpp"

namespace cocktail::masking {
namespace {

using config::Setting;

constexpr size_t kMaxStimuli = 1000;
constexpr size_t kMaxCells = 250'000;
constexpr size_t kMaxPowerPoints = 10'000;
constexpr size_t kMaxPowerStudies = 10'000'000;

std::vector<StimulusSettings> read_stimuli(const Setting& section, const Setting& levels) {
  const bool recorded_levels = levels.given() && levels.choice({"equal", "recorded"}) == "recorded";
  std::vector<StimulusSettings> stimuli;
  for (const auto& [name, stimulus] : story::named_stimuli(section, kMaxStimuli)) {
    stimuli.push_back({name, story::read_pair(stimulus), recorded_levels});
  }
  return stimuli;
}

std::set<std::string> read_names(const Setting& list) {
  std::set<std::string> names;
  if (!list.given()) return names;
  for (const Setting& item : list.items()) names.insert(item.text());
  return names;
}

PowerSettings read_power(const Setting& section, const Settings& settings, config::Grid& axes) {
  auto power = config::read<PowerSettings>(section, axes);
  if (!settings.simulation || !settings.simulation->words.empty()) {
    section.refuse(
        "draws its own listeners and words; use `responses: {simulate: {}}`, with no list of words");
  }
  const size_t points = power.slope.size() * power.words.size() * power.listeners.size();
  if (points > kMaxPowerPoints || points * power.studies > kMaxPowerStudies) {
    section.refuse(fmt::format("has {} points and {} studies in all; the limits are {} and {}", points,
                               points * power.studies, kMaxPowerPoints, kMaxPowerStudies));
  }
  return power;
}

void read_selection(const Setting& section, words::Selection& selection) {
  selection.excluded_listeners = read_names(section["exclude_listeners"]);
  selection.presentations = read_names(section["presentations"]);
  if (section["presentations"].given() && selection.presentations.empty()) {
    section["presentations"].refuse("is an empty list; name some, or remove it to use all");
  }
}

void read_responses(const Setting& section, Settings& settings, config::Grid& axes) {
  if (section["experiment"].given()) settings.selection.experiment = section["experiment"].text();
  if (section["responses"].is_map()) {
    settings.simulation =
        config::read<SimulationSettings>(section["responses"].allow({"simulate"})["simulate"], axes);
    for (const char* key : {"exclude_listeners", "presentations"}) {
      if (section[key].given())
        section[key].refuse("selects rows of a file, but the listeners are simulated; remove it");
    }
    return;
  }
  settings.responses = section["responses"].path();
  read_selection(section, settings.selection);
}

void check_grid(const Grid& grid, const Setting& section) {
  for (const double window_ms : grid.window_ms) {
    if (std::fmod(window_ms, 0.5) != 0) {
      section["window_ms"].refuse(fmt::format("has the value {}; use multiples of 0.5", window_ms));
    }
  }
  if (grid.size() > kMaxCells)
    section.refuse(fmt::format("has {} cells; the limit is {}", grid.size(), kMaxCells));
}

StrataSettings read_strata(const Setting& list) {
  std::set<std::string> names;
  for (const Setting& item : list.items("[occurrences, stimulus, story]")) {
    names.insert(item.choice({"occurrences", "stimulus", "story", "attended"}));
  }
  return {names.contains("occurrences"), names.contains("stimulus"),
          names.contains("story") || names.contains("attended")};
}

void read_stories(const Setting& section, Settings& settings, config::Grid& axes) {
  if (!section["stimuli"].given())
    section["stimuli"].refuse(
        "is missing; give stimuli and responses, or a table of single trials as trials");
  settings.stimuli = read_stimuli(section["stimuli"], section["levels"]);
  for (const auto& [name, stories, recorded_levels] : settings.stimuli)
    settings.synthetic_voices |= stories[0].spoken() || stories[1].spoken();
  read_responses(section, settings, axes);
  for (const std::string& foil : read_names(section["foils"])) settings.foils.insert(words::normalise(foil));
  if (section["power"].given()) settings.power = read_power(section["power"], settings, axes);
  settings.strata = read_strata(section["strata"]);
}

void read_trials(const Setting& section, Settings& settings) {
  for (const char* key : {"stimuli", "responses", "experiment", "foils", "power"}) {
    if (section[key].given())
      section[key].refuse("is for stories, but the sweep has trials; remove one of the two");
  }
  if (section["levels"].given()) section["levels"].choice({"recorded"});
  settings.trials = section["trials"].path();
  read_selection(section, settings.selection);
  const std::set<std::string> columns = read_names(section["strata"]);
  settings.stratum_columns.assign(columns.begin(), columns.end());
}

}  // namespace

std::vector<std::string> SimulationSettings::listed_words() {
  const Setting list = (*this)["words"];
  if (!list.is_list()) return {};
  const std::set<std::string> items = read_names(list);
  if (items.empty()) list.refuse("is an empty list; give words, or how many to draw from each story");
  // A list of numbers says how many to draw, and is an axis.
  const auto is_number = [](const std::string& item) {
    return item.find_first_not_of("+-.0123456789") == std::string::npos;
  };
  if (std::ranges::all_of(items, is_number)) return {};
  std::set<std::string> listed;
  for (const std::string& word : read_names(other("words"))) listed.insert(words::normalise(word));
  return {listed.begin(), listed.end()};
}

Settings Settings::read(const Setting& section, config::Grid& axes) {
  Settings settings{{section, axes}};
  for (const char* key : {"stimuli", "responses", "trials", "exclude_listeners", "presentations",
                          "experiment", "foils", "power", "strata", "example_word", "levels"}) {
    settings.other(key);
  }
  settings.refuse_unknown_keys();
  check_grid(settings.grid, section["grid"]);
  if (const MaskSettings& masks = settings.masks; masks.high_hz < masks.low_hz + 1) {
    section["high_hz"].refuse(fmt::format("is {} where low_hz is {}; use {} or more", masks.high_hz,
                                          masks.low_hz, masks.low_hz + 1));
  }
  if (section["trials"].given()) {
    read_trials(section, settings);
  } else {
    read_stories(section, settings, axes);
  }
  if (section["example_word"].given()) settings.example_word = section["example_word"].text();
  return settings;
}

}  // namespace cocktail::masking
