#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "words/checklist.hpp"
#include "words/vocabulary.hpp"

namespace cocktail::words {

/// Finds signs that a supposed foil was said after all.
class NearMisses {
 public:
  /// The stories must outlive this.
  explicit NearMisses(const StoryPair& stories);

  /// "'harbour' in one.csv:12", if a word of a story is spelt almost as the foil is, two in a row spell it,
  /// or another tier holds it.
  std::optional<std::string> by_spelling(const std::string& foil) const;
  /// The same, or else another form of the same word.
  std::optional<std::string> by_spelling_or_stem(const std::string& foil) const;
  /// The stories' other words that may be misspellings of a listed word, each as `by_spelling` names it.
  /// Other forms of it, and words that `checklist` holds, are none.
  std::map<std::string, std::string> of_listed(const std::string& listed,
                                               const std::vector<std::string>& checklist) const;

 private:
  struct Said {
    std::u32string letters;
    std::string description;
  };

  const StoryPair& stories_;
  std::map<std::string, Said> words_;
  /// By the letters of each two words in a row.
  std::map<std::u32string, std::string> pairs_;
  Families families_;
};

/// Whether two long words differ only in a letter that is doubled after a consonant, as "printting" does from
/// "printing". Other slips of one letter often make a real word: "dinner" and "diner".
bool is_plain_misspelling(const std::string& a, const std::string& b);

}  // namespace cocktail::words
