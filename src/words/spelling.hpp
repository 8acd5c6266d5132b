#pragma once

#include <string>
#include <string_view>

namespace cocktail::words {

/// A word's letters and digits, without accents, hyphens or apostrophes, and with "ss" for "ß".
std::u32string letters_of(const std::string& word);

/// An edit adds, drops or changes a letter, or swaps two neighbours.
bool within_edits(std::u32string_view a, std::u32string_view b, size_t edits);

}  // namespace cocktail::words
