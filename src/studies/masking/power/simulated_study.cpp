#include "studies/masking/power/simulated_study.hpp"

#include <algorithm>

#include "studies/masking/answers/simulation.hpp"

namespace cocktail::masking {

std::vector<words::ListedWord> pool_words(const SimulationSettings& settings,
                                          std::span<const Stories> stimuli) {
  std::vector<words::ListedWord> pool;
  for (size_t stimulus = 0; stimulus < stimuli.size(); ++stimulus) {
    const words::StoryPair& stories = stimuli[stimulus].transcripts;
    std::vector<std::string> texts = settings.words;
    if (texts.empty()) {
      const auto [first, second] = words::drawable_words(stories, settings.max_occurrences);
      std::ranges::merge(first, second, std::back_inserter(texts));
    }
    std::ranges::move(words::find_listed(texts, stories, stimulus), std::back_inserter(pool));
  }
  return pool;
}

SimulatedStudy simulate_study(const SimulationSettings& settings, std::span<const Stories> stimuli,
                              const WordPool& pool, RandomKey key) {
  std::vector<std::vector<std::string>> checklists;
  for (const Stories& stories : stimuli) {
    checklists.push_back(
        simulated_checklist(settings, stories.transcripts, key.child("checklist", checklists.size())));
  }
  SimulatedStudy study;
  std::vector<size_t> columns;
  std::vector<double> planted;
  for (size_t index = 0, first = 0; index < pool.words.size();
       first += pool.words[index++].occurrences.size()) {
    const words::ListedWord& word = pool.words[index];
    const std::vector<std::string>& checklist = checklists[word.stimulus];
    const auto listed = std::ranges::find(checklist, word.text);
    if (listed == checklist.end()) continue;
    columns.push_back(index);
    study.words.emplace_back(word).item = listed - checklist.begin();
    std::copy_n(&pool.planted[first], word.occurrences.size(), std::back_inserter(planted));
  }
  study.overlaps.words = columns.size();
  study.overlaps.values.reserve(pool.overlaps.values.size() / pool.words.size() * columns.size());
  for (size_t row = 0; row < pool.overlaps.values.size(); row += pool.words.size()) {
    for (const size_t column : columns) study.overlaps.values.push_back(pool.overlaps.values[row + column]);
  }
  study.sheets = blank_sheets(settings, checklists, key.child("attended"));
  simulate_ticks(settings, study.words, planted, key.child("ticks"), study.sheets);
  return study;
}

}  // namespace cocktail::masking
