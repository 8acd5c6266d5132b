#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "words/transcript.hpp"

namespace cocktail::words {

/// The two stories of a stimulus.
using StoryPair = std::array<Transcript, 2>;

/// Each word's occurrences in either story. Untimed words are there too, but only with their timed
/// occurrences.
using Concordance = std::map<std::string, std::array<std::vector<Interval>, 2>>;

Concordance concordance(const StoryPair& stories);

/// A word of a checklist that one of the stories holds.
struct ListedWord {
  std::string text;
  size_t stimulus = 0;
  /// Its position in the checklist.
  size_t item = 0;
  /// 1 or 2.
  int story = 1;
  std::vector<Interval> occurrences;
};

/// The words of the checklist that are not foils. One that both stories hold, or that is untimed, is a
/// UserError.
std::vector<ListedWord> find_listed(const std::vector<std::string>& checklist, const StoryPair& stories,
                                    size_t stimulus);

/// Each story's words that have four letters or more, occur at most `max_occurrences` times, and are absent
/// from the other story, phrases and untimed words aside. Sorted.
std::array<std::vector<std::string>, 2> drawable_words(const StoryPair& stories, size_t max_occurrences);

/// Draws `per_story` of those from each story, sorted.
std::vector<std::string> draw_checklist(const StoryPair& stories, size_t per_story, size_t max_occurrences,
                                        RandomKey key);

}  // namespace cocktail::words
