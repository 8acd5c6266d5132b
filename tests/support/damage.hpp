#pragma once

#include <string>
#include <string_view>

#include "core/random.hpp"

namespace cocktail::test {

/// The text after a few random cuts, copies and insertions of characters that matter to parsers.
inline std::string damage(std::string text, Random& random) {
  constexpr std::string_view kCharacters = "\",;\t\n\r !=[.-09e\xC3";
  for (size_t edits = 1 + random.below(3); edits > 0 && !text.empty(); --edits) {
    const size_t position = random.below(text.size());
    const size_t kind = random.below(3);
    if (kind == 0) text.erase(position, 1 + random.below(8));
    if (kind == 1) text.insert(position, text.substr(random.below(text.size()), 1 + random.below(20)));
    if (kind == 2) text.insert(position, 1, kCharacters[random.below(kCharacters.size())]);
  }
  return text;
}

}  // namespace cocktail::test
