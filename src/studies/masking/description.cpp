#include <algorithm>

#include "studies/masking/answers/rows.hpp"
#include "studies/masking/design.hpp"
#include "studies/masking/predictors/predictors.hpp"

namespace cocktail::masking {
namespace {

void describe_words(const Design& design, store::Dataset& results) {
  std::vector<std::string> texts, stimuli;
  std::vector<int64_t> stories, occurrences;
  std::vector<double> durations_s, positions_s;
  for (const words::ListedWord& word : design.words) {
    texts.push_back(word.text);
    stimuli.push_back(design.names[word.stimulus]);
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
  if (std::ranges::any_of(design.scored_words, [](const std::string& text) { return !text.empty(); }))
    results.array("word_text", design.scored_words, word);
  if (!design.foils.empty()) results.scale("foil", design.foils);
}

void describe_sheets(const Design& design, store::Dataset& results) {
  const size_t words = design.words.size();
  const std::vector<std::string> listeners = listeners_of(design.sheets);
  results.scale("listener", listeners);
  for (const auto& [condition, rows] : rows_of(design.words, design.sheets, design.strata, results)) {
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

/// With answer_heard, these hold every answer as it was given.
void describe_answers(const Design& design, store::Dataset& results) {
  std::vector<std::string> listeners, listenings, stimuli, presentations, words;
  std::vector<int64_t> attended, counts, sheets;
  for (const words::Sheet& sheet : design.sheets) {
    const std::vector<std::string>& checklist = design.checklists[sheet.stimulus];
    words.insert(words.end(), checklist.begin(), checklist.end());
    sheets.resize(words.size(), std::ssize(listeners));
    listeners.push_back(sheet.listener);
    listenings.push_back(sheet.listening);
    stimuli.push_back(design.names[sheet.stimulus]);
    presentations.push_back(sheet.presentation);
    attended.push_back(sheet.attended);
    counts.push_back(sheet.count);
  }
  const store::Dimension sheet{"sheet", listeners.size()}, answer{"answer", words.size()};
  results.index_scale("sheet", sheet.size)
      .array("sheet_listener", listeners, {sheet})
      .array("sheet_listening", listenings, {sheet})
      .array("sheet_stimulus", stimuli, {sheet})
      .array("sheet_presentation", presentations, {sheet})
      .array("sheet_attended", attended, {sheet})
      .array("sheet_count", counts, {sheet})
      .index_scale("answer", answer.size)
      .array("answer_sheet", sheets, {answer})
      .array("answer_word", words, {answer});
  const auto& [columns, cells] = design.details;
  if (!columns.empty())
    results.scale("detail", columns).array("answer_detail", cells, {answer, {"detail", columns.size()}});
}

}  // namespace

store::Dataset describe(const Design& design, const Settings& settings) {
  const Point start = settings.grid.point(settings.start);
  store::Dataset results;
  results.scale("measure", kMeasures)
      .scale("predictor", kPredictors)
      .scale("channels", settings.grid.channels)
      .scale("window_ms", settings.grid.window_ms, "ms")
      .scale("lc_db", settings.grid.lc_db, "dB")
      .attribute("simulated_listeners", int64_t{settings.simulation ? 1 : 0})
      .attribute("single_trials", int64_t{settings.trials.empty() ? 0 : 1})
      .attribute("counted_answers", int64_t{design.counted ? 1 : 0})
      .attribute("synthetic_voices", int64_t{settings.synthetic_voices ? 1 : 0})
      .attribute("start_channels", start.channels)
      .attribute("start_window_ms", start.window_ms)
      .attribute("start_lc_db", start.lc_db);
  describe_words(design, results);
  describe_sheets(design, results);
  describe_answers(design, results);
  return results;
}

}  // namespace cocktail::masking
