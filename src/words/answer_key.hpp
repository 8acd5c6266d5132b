#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "words/checklist.hpp"

namespace cocktail::words {

/// The checklist.csv that `cocktail stimulus` writes: each listed word, its story or "foil", and perhaps its
/// number of occurrences.
class AnswerKey {
 public:
  static constexpr auto kFileName = "checklist.csv";

  /// Whether the text is a table with the columns word and story.
  static bool is_one(std::string_view text);
  /// Whether the key's text and the checklist share three quarters of the words of the shorter.
  static bool fits(std::string_view text, const std::string& source,
                   const std::vector<std::string>& checklist);

  AnswerKey(std::string_view text, std::string source);

  /// Refuses a checklist that has other words. `answers` names the files that it comes from.
  void check_answers(const std::vector<std::string>& checklist, const std::string& answers) const;
  /// Refuses stories that hold the words otherwise than the key says.
  void check_stories(const StoryPair& stories) const;

 private:
  struct Entry {
    /// 1 or 2, or 0 for a foil.
    int story = 0;
    std::optional<double> occurrences;
    size_t line = 0;
  };

  std::string source_;
  std::map<std::string, Entry> entries_;
};

}  // namespace cocktail::words
