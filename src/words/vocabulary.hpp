#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

/// Rules of thumb about English words. All take words that are normalised.
namespace cocktail::words {

inline constexpr size_t kShortestDrawnWord = 4;

bool long_enough(std::string_view word);

bool is_phrase(std::string_view label);

/// Articles, pronouns, auxiliaries, prepositions, conjunctions, numbers and the like.
bool is_function_word(std::string_view word);

/// Long enough, made of letters alone, and no function word.
bool is_content_word(std::string_view word);

/// The normalised words of running text. Hyphens and apostrophes stay within words.
std::vector<std::string> split_words(std::string_view text);

/// Words grouped by stem, so that "whale", "whales", "whale's" and "whale-song" are all related.
class Families {
 public:
  void add(const std::string& word);
  /// The added words that share a stem with this one, itself included if it was added.
  std::set<std::string> of(const std::string& word) const;

 private:
  std::map<std::string, std::set<std::string>> members_;
};

}  // namespace cocktail::words
