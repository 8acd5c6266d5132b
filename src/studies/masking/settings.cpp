#include "studies/masking/settings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "words/text.hpp"

namespace cocktail::masking {
namespace {

using config::Range;
using config::Setting;

constexpr size_t kMaxStimuli = 1000;
constexpr size_t kMaxCells = 250'000;
constexpr size_t kMaxPowerPoints = 10'000;
constexpr size_t kMaxPowerStudies = 10'000'000;
constexpr Range<int64_t> kChannels = {2, 512};
constexpr Range<double> kWindowMs = {1, 1000};
constexpr Range<double> kDecibels = {-100, 100};

std::vector<StimulusSettings> read_stimuli(const Setting& section) {
  std::vector<StimulusSettings> stimuli;
  for (const auto& [name, stimulus] : story::named_stimuli(section, kMaxStimuli)) {
    stimuli.push_back({name, story::read_pair(stimulus)});
  }
  return stimuli;
}

std::set<std::string> read_names(const Setting& list) {
  std::set<std::string> names;
  if (!list.given()) return names;
  for (const Setting& item : list.items()) names.insert(item.text());
  return names;
}

SimulationSettings read_simulation(const Setting& section) {
  section.allow({"listeners", "presentations", "words", "max_occurrences", "foils", "measure", "slope",
                 "directed_slope", "story_advantage"});
  SimulationSettings settings{
      .listeners = section["listeners"].integer({1, 1000}, 10),
      .presentations = section["presentations"].integer({1, 20}, 3),
      .max_occurrences = section["max_occurrences"].integer({1, 1000}, 5),
      .foils = section["foils"].integer({0, 1000}, 24),
      .measure = section["measure"].choice(kMeasures, kMeasures[0]) == kMeasures[0] ? 0U : 1U,
      .slope = section["slope"].number({-100, 100}, -0.75),
      .directed_slope = section["directed_slope"].number({-100, 100}, 0),
      .story_advantage = section["story_advantage"].number({-100, 100}, 0)};
  if (section["words"].is_list()) {
    std::set<std::string> listed;
    for (const std::string& word : read_names(section["words"])) listed.insert(words::normalise(word));
    if (listed.empty())
      section["words"].refuse("is an empty list; give words, or how many to draw from each story");
    settings.words.assign(listed.begin(), listed.end());
  } else {
    settings.words_per_story = section["words"].integer({2, 10'000}, 12);
  }
  return settings;
}

PowerSettings read_power(const Setting& section, const Settings& settings) {
  section.allow({"slope", "words", "listeners", "studies", "permutations", "bootstrap"});
  if (!settings.simulation || !settings.simulation->words.empty()) {
    section.refuse(
        "draws its own listeners and words; use `responses: {simulate: {}}`, with no list of words");
  }
  PowerSettings power{section["slope"].axis({-100, 100}, "[0, -0.25, -0.5, -0.75]"),
                      section["words"].integer_axis({2, 1000}, "[6, 12, 24]"),
                      section["listeners"].integer_axis({1, 1000}, "[2, 4, 8, 16, 32]"),
                      section["studies"].integer({1, 100'000}, 400),
                      section["permutations"].integer({19, 100'000}, 499),
                      section["bootstrap"].integer({100, 100'000}, 200)};
  const size_t points = power.slope.size() * power.words.size() * power.listeners.size();
  if (points > kMaxPowerPoints || points * power.studies > kMaxPowerStudies) {
    section.refuse(fmt::format("has {} points and {} studies in all; the limits are {} and {}", points,
                               points * power.studies, kMaxPowerPoints, kMaxPowerStudies));
  }
  return power;
}

void read_responses(const Setting& section, Settings& settings) {
  if (section["experiment"].given()) settings.selection.experiment = section["experiment"].text();
  if (section["responses"].is_map()) {
    settings.simulation = read_simulation(section["responses"].allow({"simulate"})["simulate"]);
    for (const char* key : {"exclude_listeners", "presentations"}) {
      if (section[key].given())
        section[key].refuse("selects rows of a file, but the listeners are simulated; remove it");
    }
    return;
  }
  settings.responses = section["responses"].path();
  settings.selection.excluded_listeners = read_names(section["exclude_listeners"]);
  settings.selection.presentations = read_names(section["presentations"]);
  if (section["presentations"].given() && settings.selection.presentations.empty()) {
    section["presentations"].refuse("is an empty list; name some, or remove it to use all");
  }
}

Grid read_grid(const Setting& section) {
  section.allow({"lc_db", "window_ms", "channels"});
  Grid grid{section["channels"].integer_axis(kChannels, "[8, 16, 32, 64, 128]"),
            section["window_ms"].axis(kWindowMs, "[5, 10, 20, 40, 80]"),
            section["lc_db"].axis(kDecibels, "{from: -22, to: 22, step: 2}")};
  for (const double window_ms : grid.window_ms) {
    if (std::fmod(window_ms, 0.5) != 0) {
      section["window_ms"].refuse(fmt::format("has the value {}; use multiples of 0.5", window_ms));
    }
  }
  if (grid.size() > kMaxCells)
    section.refuse(fmt::format("has {} cells; the limit is {}", grid.size(), kMaxCells));
  return grid;
}

Point read_start(const Setting& section) {
  section.allow({"lc_db", "window_ms", "channels"});
  return {section["channels"].integer(kChannels, 32), section["window_ms"].number(kWindowMs, 20),
          section["lc_db"].number(kDecibels, -4)};
}

MaskSettings read_masks(const Setting& section) {
  MaskSettings masks;
  masks.low_hz = section["low_hz"].number({20, 7000}, masks.low_hz);
  masks.high_hz = section["high_hz"].number({masks.low_hz + 1, 7900}, masks.high_hz);
  if (section["noise"].choice({"random", "expected"}, "random") == "expected") masks.noise = Noise::kExpected;
  masks.snr_db = section["snr_db"].number(kDecibels, masks.snr_db);
  masks.sounding_only = section["duration"].choice({"sounding", "all"}, "sounding") == "sounding";
  return masks;
}

StrataSettings read_strata(const Setting& list) {
  std::set<std::string> names;
  for (const Setting& item : list.items("[occurrences, stimulus, story]")) {
    names.insert(item.choice({"occurrences", "stimulus", "story", "attended"}));
  }
  return {names.contains("occurrences"), names.contains("stimulus"),
          names.contains("story") || names.contains("attended")};
}

}  // namespace

Settings read_settings(const Setting& section) {
  section.allow({"stimuli", "responses", "exclude_listeners", "presentations", "grid", "start", "low_hz",
                 "high_hz", "noise", "snr_db", "duration", "strata", "permutations", "bootstrap",
                 "example_word", "experiment", "synthetic_voices", "power", "foils"});
  Settings settings{.stimuli = read_stimuli(section["stimuli"])};
  settings.synthetic_voices = section["synthetic_voices"].given() && section["synthetic_voices"].flag(false);
  for (const auto& [name, stories] : settings.stimuli)
    settings.synthetic_voices |= stories[0].spoken() || stories[1].spoken();
  read_responses(section, settings);
  for (const std::string& foil : read_names(section["foils"])) settings.foils.insert(words::normalise(foil));
  if (section["power"].given()) settings.power = read_power(section["power"], settings);
  settings.grid = read_grid(section["grid"]);
  settings.start = settings.grid.nearest(read_start(section["start"]));
  settings.masks = read_masks(section);
  settings.strata = read_strata(section["strata"]);
  settings.permutations = section["permutations"].integer({1, 5'000'000}, 10'000);
  settings.bootstrap = section["bootstrap"].integer({100, 1'000'000}, 10'000);
  if (section["example_word"].given())
    settings.example_word = words::normalise(section["example_word"].text());
  return settings;
}

}  // namespace cocktail::masking
