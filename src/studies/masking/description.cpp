#include "studies/masking/answers/rows.hpp"
#include "studies/masking/design.hpp"

namespace cocktail::masking {
namespace {

void describe_words(const Design& design, const Settings& settings, store::Dataset& results) {
  std::vector<std::string> texts, stimuli;
  std::vector<int64_t> stories, occurrences;
  std::vector<double> durations_s, positions_s;
  for (const words::ListedWord& word : design.words) {
    texts.push_back(word.text);
    stimuli.push_back(settings.stimuli[word.stimulus].name);
    stories.push_back(word.story);
    occurrences.push_back(std::ssize(word.occurrences));
    double duration_s = 0;
    double position_s = 0;
    for (const words::Interval& occurrence : word.occurrences) {
      duration_s += occurrence.end_s - occurrence.start_s;
      position_s += occurrence.start_s;
    }
    durations_s.push_back(duration_s / static_cast<double>(occurrences.back()));
    positions_s.push_back(position_s / static_cast<double>(occurrences.back()));
  }
  const store::Dimensions word = {{"word", texts.size()}};
  results.scale("word", texts)
      .array("word_stimulus", stimuli, word)
      .array("word_story", stories, word)
      .array("word_occurrences", occurrences, word)
      .array("word_duration", durations_s, word, "s")
      .array("word_position", positions_s, word, "s")
      .attribute("example_word", texts[design.example])
      .attribute("example_stimulus", stimuli[design.example])
      .attribute("example_story", stories[design.example]);
  if (!design.foils.empty()) results.scale("foil", design.foils);
}

void describe_sheets(const Design& design, const Settings& settings, store::Dataset& results) {
  const size_t words = design.words.size();
  const std::vector<std::string> listeners = listeners_of(design.sheets);
  results.scale("listener", listeners);
  for (const auto& [condition, rows] : rows_of(design.words, design.sheets, settings.strata, results)) {
    std::vector<double> stratum(condition.words.size());
    for (size_t index = 0; index < condition.strata.size(); ++index) {
      for (const size_t position : condition.strata[index])
        stratum[position] = static_cast<double>(index + 1);
    }
    rows.add_by_word("stratum", stratum, condition, words);
    if (!rows.prefix.empty()) continue;
    const ListenerTable table = tabulate(design.words, design.sheets, condition.name);
    rows.add("presentations", table.presentations, {{"listener", listeners.size()}, {"word", words}});
    rows.add("foil_presentations", table.foil_presentations, {{"listener", listeners.size()}});
  }
}

}  // namespace

store::Dataset describe(const Design& design, const Settings& settings) {
  const Point start = settings.grid.point(settings.start);
  store::Dataset results;
  results.scale("measure", kMeasures)
      .scale("channels", settings.grid.channels)
      .scale("window_ms", settings.grid.window_ms, "ms")
      .scale("lc_db", settings.grid.lc_db, "dB")
      .attribute("simulated_listeners", int64_t{settings.simulation ? 1 : 0})
      .attribute("synthetic_voices", int64_t{settings.synthetic_voices ? 1 : 0})
      .attribute("start_channels", start.channels)
      .attribute("start_window_ms", start.window_ms)
      .attribute("start_lc_db", start.lc_db);
  describe_words(design, settings, results);
  describe_sheets(design, settings, results);
  return results;
}

}  // namespace cocktail::masking
