#pragma once

#include <map>
#include <optional>
#include <string>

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
  /// The same, or else a word that shares its stem.
  std::optional<std::string> by_spelling_or_stem(const std::string& foil) const;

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

}  // namespace cocktail::words
