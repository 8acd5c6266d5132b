#include "words/text.hpp"

#include <fmt/format.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/files.hpp"

namespace cocktail::words {
namespace {

constexpr size_t kMaxFileBytes = 64 << 20;

bool belongs_to_word(UChar32 character) {
  return (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
}

/// Each accented letter as one character, however it was typed.
icu::UnicodeString compose(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::Normalizer2::getNFCInstance(status)->normalize(text, status);
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  const std::string text = decode_text(read_file(path, kMaxFileBytes), path.string());
  std::string composed;
  return compose(icu::UnicodeString::fromUTF8(text)).toUTF8String(composed);
}

std::string normalise(std::string_view word) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString text =
      icu::Normalizer2::getNFKCInstance(status)->normalize(icu::UnicodeString::fromUTF8(word), status);
  text = compose(text.toLower(icu::Locale::getRoot()));
  int32_t begin = 0;
  int32_t end = text.length();
  while (begin < end && !belongs_to_word(text.char32At(begin))) ++begin;
  while (begin < end && !belongs_to_word(text.char32At(end - 1))) --end;
  std::string bytes;
  return text.retainBetween(begin, end).findAndReplace(u"\u2019", u"'").toUTF8String(bytes);
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<double> parse_decimal(std::string_view text) {
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  return parse_number(with_point);
}

bool is_not_available(std::string_view cell) {
  const std::string value = ascii_lower(cell);
  return value == "na" || value == "n/a" || value == "nan" || value == "none" || value == "null";
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find_first_of(separators, start), text.size());
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

std::string place(std::string_view source, size_t line) {
  return line == 0 ? std::string(source) : fmt::format("{}:{}", source, line);
}

}  // namespace cocktail::words
