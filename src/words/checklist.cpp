#include "words/checklist.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "words/text.hpp"
#include "words/vocabulary.hpp"

namespace cocktail::words {
namespace {

void require_timed(const std::string& word, const Transcript& story) {
  const auto found = story.untimed.find(word);
  if (found == story.untimed.end()) return;
  throw UserError(
      place(story.source, found->second.line),
      fmt::format("the listed word '{}' {}; give each of its occurrences a start and an end of its own", word,
                  found->second.problem));
}

void require_single_words(const Transcript& story) {
  if (2 * std::ranges::count_if(story.words, is_phrase, &Interval::text) <= std::ssize(story.words)) return;
  throw UserError(story.source,
                  "holds phrases instead of words; give the times of single words, or check `tier`");
}

}  // namespace

Concordance concordance(const StoryPair& stories) {
  Concordance result;
  for (size_t story = 0; story < 2; ++story) {
    for (const Interval& word : stories[story].words) result[word.text][story].push_back(word);
    for (const auto& [word, flaw] : stories[story].untimed) result.try_emplace(word);
  }
  return result;
}

std::vector<ListedWord> find_listed(const std::vector<std::string>& checklist, const StoryPair& stories,
                                    size_t stimulus) {
  auto occurrences = concordance(stories);
  std::vector<ListedWord> words;
  for (size_t item = 0; item < checklist.size(); ++item) {
    for (const Transcript& story : stories) require_timed(checklist[item], story);
    const auto& [first, second] = occurrences[checklist[item]];
    if (!first.empty() && !second.empty()) {
      throw UserError(
          stories[0].source,
          fmt::format("the listed word '{}' is in both stories, here at {:.2f} s and in {} at {:.2f} s; "
                      "take it off the checklist",
                      checklist[item], first[0].start_s, stories[1].source, second[0].start_s));
    }
    if (!first.empty()) words.push_back({checklist[item], stimulus, item, 1, first});
    if (!second.empty()) words.push_back({checklist[item], stimulus, item, 2, second});
  }
  return words;
}

std::array<std::vector<std::string>, 2> drawable_words(const StoryPair& stories, size_t max_occurrences) {
  std::array<std::vector<std::string>, 2> drawable;
  std::ranges::for_each(stories, require_single_words);
  for (const auto& [word, in] : concordance(stories)) {
    if (is_phrase(word) || stories[0].untimed.contains(word) || stories[1].untimed.contains(word)) continue;
    const size_t story = in[0].empty() ? 1 : 0;
    if (in[1 - story].empty() && in[story].size() <= max_occurrences && long_enough(word)) {
      drawable[story].push_back(word);
    }
  }
  return drawable;
}

std::vector<std::string> draw_checklist(const StoryPair& stories, size_t per_story, size_t max_occurrences,
                                        RandomKey key) {
  auto drawable = drawable_words(stories, max_occurrences);
  std::vector<std::string> checklist;
  for (size_t story = 0; story < 2; ++story) {
    std::vector<std::string>& candidates = drawable[story];
    if (candidates.size() < per_story) {
      throw UserError(
          stories[story].source,
          fmt::format("has {} words of {} letters or more that occur at most {} times and not in the "
                      "other story, but {} are wanted; list fewer, or use a longer story",
                      candidates.size(), kShortestDrawnWord, max_occurrences, per_story));
    }
    Random(key.child("story", story)).shuffle(std::span(candidates));
    checklist.insert(checklist.end(), candidates.begin(), candidates.begin() + per_story);
  }
  std::ranges::sort(checklist);
  return checklist;
}

}  // namespace cocktail::words
