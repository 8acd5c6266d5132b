#include "experiment/checklist_rules.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/log.hpp"

namespace cocktail::experiment {
namespace {

void check_balance(const WordList& list, const words::StoryPair& stories, const ChecklistSettings& settings) {
  std::array<std::vector<std::string>, 2> present;
  std::array<std::vector<size_t>, 2> counts;
  std::vector<std::string> absent = list.words;
  for (const words::ListedWord& word : words::find_listed(list.words, stories, 0)) {
    std::erase(absent, word.text);
    present[word.story - 1].push_back(fmt::format("{} {}", word.text, word.occurrences.size()));
    counts[word.story - 1].push_back(word.occurrences.size());
  }
  const std::string found = fmt::format("Occurrences in story 1: {}. In story 2: {}",
                                        fmt::join(present[0], ", "), fmt::join(present[1], ", "));
  const size_t foils = absent.size();
  if (counts[0].size() != settings.per_story || counts[1].size() != settings.per_story ||
      foils != settings.foils) {
    throw UserError(
        list.source,
        fmt::format("has {} words from story 1, {} from story 2 and {} foils, not {}, {} and {}; change "
                    "the list, or checklist.words and checklist.foils. {}. In neither: {}",
                    counts[0].size(), counts[1].size(), foils, settings.per_story, settings.per_story,
                    settings.foils, found, fmt::join(absent, ", ")));
  }
  const std::array totals = {std::reduce(counts[0].begin(), counts[0].end()),
                             std::reduce(counts[1].begin(), counts[1].end())};
  if (totals[0] != totals[1]) {
    throw UserError(list.source,
                    fmt::format("its words occur {} times in story 1 but {} times in story 2; swap "
                                "words until the totals are equal. {}",
                                totals[0], totals[1], found));
  }
  if (!std::ranges::is_permutation(counts[0], counts[1])) {
    log::warning(fmt::format("{}: the stories' occurrence counts have equal totals but do not match. {}",
                             list.source, found));
  }
}

void warn_of(const std::vector<std::string>& doubtful, const WordList& list, std::string_view doubt) {
  if (!doubtful.empty())
    log::warning(fmt::format("{}: {}: {}", list.source, doubt, fmt::join(doubtful, ", ")));
}

}  // namespace

words::Families families_of(const words::StoryPair& stories) {
  words::Families families;
  for (const auto& [word, occurrences] : words::concordance(stories)) families.add(word);
  return families;
}

void check_rules(const WordList& list, const words::StoryPair& stories, const words::Families& elsewhere,
                 const ChecklistSettings& settings) {
  std::set<std::string> seen;
  for (const std::string& word : list.words) {
    if (!seen.insert(word).second)
      throw UserError(list.source, fmt::format("lists '{}' twice; list it once", word));
  }
  check_balance(list, stories, settings);

  const words::Families families = families_of(stories);
  std::vector<std::string> function_words, related, met;
  for (const std::string& word : list.words) {
    if (words::is_function_word(word)) function_words.push_back(word);
    std::set<std::string> relatives = families.of(word);
    relatives.erase(word);
    if (!relatives.empty()) related.push_back(fmt::format("{} ({})", word, fmt::join(relatives, ", ")));
    if (!elsewhere.of(word).empty()) met.push_back(word);
  }
  warn_of(function_words, list, "these listed words are not content words");
  warn_of(related, list, "these listed words may be ticked for a similar one in the stories");
  warn_of(met, list, "listeners meet these listed words in another part of the experiment too");
}

}  // namespace cocktail::experiment
