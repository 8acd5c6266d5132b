#include "words/spelling.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

namespace cocktail::words {

std::u32string letters_of(const std::string& word) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString text = icu::Normalizer2::getNFKDInstance(status)->normalize(
      icu::UnicodeString::fromUTF8(word).foldCase(), status);
  std::u32string letters;
  for (int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
    if (u_isalnum(text.char32At(i))) letters += static_cast<char32_t>(text.char32At(i));
  }
  return letters;
}

bool within_edits(std::u32string_view a, std::u32string_view b, size_t edits) {
  const size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return a.size() + b.size() <= edits;
  if (edits == 0) return false;
  const auto rest = [&](size_t from_a, size_t from_b) {
    return within_edits(a.substr(from_a), b.substr(from_b), edits - 1);
  };
  const bool swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return rest(1, 0) || rest(0, 1) || rest(1, 1) || (swapped && rest(2, 2));
}

}  // namespace cocktail::words
