#include "words/foils.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "words/spelling.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

/// Nearly every short word is one edit from another.
bool spelt_alike(const std::u32string& a, const std::u32string& b) {
  const size_t letters = std::max(a.size(), b.size());
  return within_edits(a, b, letters >= 8 ? 2 : letters >= 4 ? 1 : 0);
}

/// Whether two words of one stem are likely forms of one word. Short stems mostly meet by accident, as in
/// "corner" and "corn", so they count only with the endings of plurals and verbs.
bool are_forms_of_one_word(const std::string& a, const std::string& b) {
  if (is_function_word(a) || is_function_word(b)) return false;
  const size_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
  if (shared >= 5 || (a + b).find('-') != std::string::npos) return true;
  // The stem's last letter may be doubled or changed: "running", "carried".
  static const std::regex ending(".?(e?s|ed|ing)?");
  const auto inflected = [](const std::string& word) {
    return word.ends_with('s') || word.ends_with("ed") || word.ends_with("ing");
  };
  return (inflected(a) || inflected(b)) && std::regex_match(a.substr(shared), ending) &&
         std::regex_match(b.substr(shared), ending);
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
    if (!spelt_alike(letters, said.letters)) continue;
    // Every story has short function words, and many ordinary foils are a letter from one: "sand", "wall".
    const bool is_everywhere = said.letters.size() <= 6 && is_function_word(word);
    if (!is_everywhere || std::ranges::is_permutation(letters, said.letters)) return said.description;
  }
  if (const auto pair = pairs_.find(letters); pair != pairs_.end()) return pair->second;
  return std::nullopt;
}

std::optional<std::string> NearMisses::by_spelling_or_stem(const std::string& foil) const {
  if (std::optional<std::string> found = by_spelling(foil)) return found;
  for (const std::string& word : families_.of(foil)) {
    if (are_forms_of_one_word(foil, word)) return words_.at(word).description;
  }
  return std::nullopt;
}

std::map<std::string, std::string> NearMisses::of_listed(const std::string& listed,
                                                         const std::vector<std::string>& checklist) const {
  const std::u32string letters = letters_of(listed);
  const std::set<std::string> family = families_.of(listed);
  std::map<std::string, std::string> near;
  for (const auto& [word, said] : words_) {
    if (!spelt_alike(letters, said.letters) || std::ranges::count(checklist, word) > 0) continue;
    if (letters[0] != said.letters[0]) continue;  // Slips seldom touch the first letter.
    const bool is_other_word = is_function_word(word) || (family.contains(word) && said.letters != letters);
    if (!is_other_word || is_plain_misspelling(listed, word)) near[word] = said.description;
  }
  return near;
}

bool is_plain_misspelling(const std::string& a, const std::string& b) {
  if (a.size() > b.size()) return is_plain_misspelling(b, a);
  const size_t extra = std::ranges::mismatch(a, b).in1 - a.begin();
  if (a.size() < 6 || extra < 2 || b != a.substr(0, extra) + a[extra - 1] + a.substr(extra)) return false;
  constexpr std::string_view kConsonants = "bcdfghjklmnpqrstvxz";
  return kConsonants.find(a[extra - 2]) != std::string_view::npos &&
         kConsonants.find(a[extra - 1]) != std::string_view::npos;
}

}  // namespace cocktail::words
