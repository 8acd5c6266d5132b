#include "words/foils.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "words/spelling.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

/// Nearly every short word is one edit from another.
bool spelt_alike(const std::u32string& a, const std::u32string& b) {
  const size_t letters = std::max(a.size(), b.size());
  return within_edits(a, b, letters >= 8 ? 2 : letters >= 4 ? 1 : 0);
}

}  // namespace

NearMisses::NearMisses(const StoryPair& stories) : stories_(stories) {
  for (const Transcript& story : stories) {
    const auto describe = [&](const std::string& text, size_t line) {
      return fmt::format("'{}' in {}", text, place(story.source, line));
    };
    const auto add = [&](const std::string& word, size_t line) -> const Said& {
      if (!words_.contains(word)) {
        words_[word] = {letters_of(word), describe(word, line)};
        families_.add(word);
      }
      return words_[word];
    };
    const Interval* last = nullptr;
    for (const Interval& word : story.words) {
      const Said& said = add(word.text, word.line);
      if (last != nullptr) {
        pairs_.try_emplace(words_[last->text].letters + said.letters,
                           describe(last->text + " " + word.text, last->line));
      }
      last = &word;
    }
    for (const auto& [word, flaw] : story.untimed) add(word, flaw.line);
  }
}

std::optional<std::string> NearMisses::by_spelling(const std::string& foil) const {
  for (const Transcript& story : stories_) {
    if (const auto other = story.other_tiers.find(foil); other != story.other_tiers.end()) {
      return fmt::format("'{}' in the tier '{}' of {}", foil, other->second, story.source);
    }
  }
  const std::u32string letters = letters_of(foil);
  for (const auto& [word, said] : words_) {
    if (spelt_alike(letters, said.letters)) return said.description;
  }
  if (const auto pair = pairs_.find(letters); pair != pairs_.end()) return pair->second;
  return std::nullopt;
}

std::optional<std::string> NearMisses::by_spelling_or_stem(const std::string& foil) const {
  if (std::optional<std::string> found = by_spelling(foil)) return found;
  const std::set<std::string> family = families_.of(foil);
  if (family.empty()) return std::nullopt;
  return words_.at(*family.begin()).description;
}

}  // namespace cocktail::words
