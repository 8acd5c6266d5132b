#include "studies/masking/answers/conditions.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "core/text.hpp"

namespace cocktail::masking {
namespace {

std::vector<std::string> listenings_of(Sheets sheets) {
  std::set<std::string> distinct;
  for (const words::Sheet& sheet : sheets) distinct.insert(sheet.listening);
  std::vector<std::string> names(distinct.begin(), distinct.end());
  std::ranges::stable_partition(names, [](const std::string& name) { return name == "undirected"; });
  return names;
}

/// Scores each word from the sheets for which `counts(sheet, word)` holds.
template <class Counts>
Condition score(Words words, Sheets sheets, const std::string& listening, const StrataSettings& strata,
                Counts counts) {
  std::map<size_t, std::vector<const words::Sheet*>> given;
  double all_sheets = 0;
  for (const words::Sheet& sheet : sheets) {
    if (sheet.listening != listening) continue;
    all_sheets += static_cast<double>(sheet.count);
    given[sheet.stimulus].push_back(&sheet);
  }
  const double mean_sheets = all_sheets / static_cast<double>(given.size());
  Condition condition{.name = listening};
  for (size_t index = 0; index < words.size(); ++index) {
    const words::ListedWord& word = words[index];
    int64_t own_sheets = 0;
    int64_t counted = 0;
    int64_t ticks = 0;
    for (const words::Sheet* sheet : given[word.stimulus]) {
      own_sheets += sheet->count;
      if (!counts(*sheet, word)) continue;
      counted += sheet->count;
      ticks += sheet->count * sheet->heard[word.item];
    }
    if (counted == 0) continue;
    const auto chances = static_cast<double>(counted * std::ssize(word.occurrences));
    condition.words.push_back(index);
    condition.heard.push_back(static_cast<double>(ticks * own_sheets) / chances);
    condition.score.push_back(static_cast<double>(ticks) * mean_sheets / chances);
  }
  condition.strata = strata_of(words, condition.words, strata);
  return condition;
}

}  // namespace

stats::Strata strata_of(Words words, std::span<const size_t> chosen, const StrataSettings& settings) {
  if (!settings.of_trials.empty())
    return stats::group_by(chosen.size(),
                           [&](size_t position) { return settings.of_trials[chosen[position]]; });
  return stats::group_by(chosen.size(), [&](size_t position) {
    const words::ListedWord& word = words[chosen[position]];
    return std::tuple(settings.stimulus || settings.story ? word.stimulus : 0,
                      settings.story ? word.story : 0, settings.occurrences ? word.occurrences.size() : 0);
  });
}

std::vector<Condition> listening_conditions(Words words, Sheets sheets, const StrataSettings& strata) {
  std::vector<Condition> conditions;
  for (const std::string& listening : listenings_of(sheets)) {
    conditions.push_back(
        score(words, sheets, listening, strata, [](const auto&, const auto&) { return true; }));
  }
  return conditions;
}

std::vector<Condition> attended_conditions(Words words, Sheets sheets, StrataSettings strata) {
  strata.story = true;
  std::vector<Condition> conditions;
  for (const std::string& listening : listenings_of(sheets)) {
    for (const bool followed : {true, false}) {
      Condition condition = score(words, sheets, listening, strata, [&](const auto& sheet, const auto& word) {
        return sheet.attended != 0 && (sheet.attended == word.story) == followed;
      });
      condition.name += followed ? " followed" : " ignored";
      if (condition.words.size() >= kFewestWords) conditions.push_back(std::move(condition));
    }
  }
  return conditions;
}

std::vector<std::string> listeners_of(Sheets sheets) {
  std::set<std::string, decltype(&natural_less)> names(natural_less);
  for (const words::Sheet& sheet : sheets) names.insert(sheet.listener);
  return {names.begin(), names.end()};
}

ListenerTable tabulate(Words words, Sheets sheets, const std::string& listening) {
  const std::vector<std::string> listeners = listeners_of(sheets);
  ListenerTable table{.ticks = std::vector<double>(listeners.size() * words.size())};
  table.presentations = table.ticks;
  std::vector<double> all_ticks(listeners.size());
  std::vector<double> all_items(listeners.size());
  for (const words::Sheet& sheet : sheets) {
    if (sheet.listening != listening) continue;
    const size_t listener =
        std::ranges::lower_bound(listeners, sheet.listener, natural_less) - listeners.begin();
    const auto count = static_cast<double>(sheet.count);
    all_ticks[listener] += count * std::accumulate(sheet.heard.begin(), sheet.heard.end(), 0.0);
    all_items[listener] += count * static_cast<double>(sheet.heard.size());
    for (const words::ListedWord& word :
         std::ranges::equal_range(words, sheet.stimulus, {}, &words::ListedWord::stimulus)) {
      const size_t cell = listener * words.size() + (&word - words.data());
      table.ticks[cell] += count * sheet.heard[word.item];
      table.presentations[cell] += count;
    }
  }
  for (size_t listener = 0; listener < listeners.size(); ++listener) {
    const auto total = [&](const std::vector<double>& values) {
      const auto row = std::span(values).subspan(listener * words.size(), words.size());
      return std::accumulate(row.begin(), row.end(), 0.0);
    };
    const double hits = total(table.ticks);
    const double targets = total(table.presentations);
    table.hit_rate.push_back(hits / targets);
    table.foil_presentations.push_back(all_items[listener] - targets);
    table.false_alarm_rate.push_back((all_ticks[listener] - hits) / table.foil_presentations.back());
  }
  return table;
}

}  // namespace cocktail::masking
