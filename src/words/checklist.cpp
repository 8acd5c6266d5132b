#include "words/checklist.hpp"

#include <algorithm>
#include <map>

#include "core/errors.hpp"

namespace cocktail::words {
namespace {

constexpr size_t kShortestDrawnWord = 4;

/// Each word's occurrences in either story.
std::map<std::string, std::array<std::vector<Interval>, 2>> concordance(const StoryPair& stories) {
  std::map<std::string, std::array<std::vector<Interval>, 2>> result;
  for (size_t story = 0; story < 2; ++story) {
    for (const Interval& word : stories[story].words) result[word.text][story].push_back(word);
  }
  return result;
}

size_t letters(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::vector<ListedWord> find_listed(const std::vector<std::string>& checklist, const StoryPair& stories,
                                    size_t stimulus) {
  auto occurrences = concordance(stories);
  std::vector<ListedWord> words;
  for (size_t item = 0; item < checklist.size(); ++item) {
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

std::vector<std::string> draw_checklist(const StoryPair& stories, size_t per_story, size_t max_occurrences,
                                        RandomKey key) {
  const auto occurrences = concordance(stories);
  std::vector<std::string> checklist;
  for (size_t story = 0; story < 2; ++story) {
    std::vector<std::string> candidates;
    for (const auto& [word, in] : occurrences) {
      if (in[1 - story].empty() && in[story].size() <= max_occurrences &&
          letters(word) >= kShortestDrawnWord) {
        candidates.push_back(word);
      }
    }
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
