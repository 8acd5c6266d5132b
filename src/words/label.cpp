#include "words/label.hpp"

#include <map>
#include <set>

#include "words/text.hpp"

namespace cocktail::words {
namespace {

/// Praat's backslash codes for Latin letters, and for accents on the letter before. Capitals differ only in
/// case.
const std::map<std::string, std::string> kPraatLetters = {
    {"a\"", "ä"},     {"a'", "á"},      {"a;", "ą"},      {"a^", "â"},      {"a`", "à"},
    {"ae", "æ"},      {"ao", "å"},      {"a~", "ã"},      {"c'", "ć"},      {"c,", "ç"},
    {"c<", "č"},      {"d-", "đ"},      {"d<", "ď"},      {"dh", "ð"},      {"e\"", "ë"},
    {"e'", "é"},      {"e;", "ę"},      {"e<", "ě"},      {"e^", "ê"},      {"e`", "è"},
    {"g<", "ǧ"},      {"h-", "ħ"},      {"i\"", "ï"},     {"i'", "í"},      {"i^", "î"},
    {"i`", "ì"},      {"l/", "ł"},      {"n'", "ń"},      {"n<", "ň"},      {"ng", "ŋ"},
    {"n~", "ñ"},      {"o\"", "ö"},     {"o'", "ó"},      {"o/", "ø"},      {"o:", "ő"},
    {"o^", "ô"},      {"o`", "ò"},      {"oe", "œ"},      {"o~", "õ"},      {"r<", "ř"},
    {"s'", "ś"},      {"s<", "š"},      {"ss", "ß"},      {"sw", "ə"},      {"t<", "ť"},
    {"th", "þ"},      {"u\"", "ü"},     {"u'", "ú"},      {"u:", "ű"},      {"u^", "û"},
    {"u`", "ù"},      {"uo", "ů"},      {"y\"", "ÿ"},     {"y'", "ý"},      {"z!", "ż"},
    {"z'", "ź"},      {"z<", "ž"},      {"ap", "'"},      {"'a", "'"},      {"`^", "\u0300"},
    {"'^", "\u0301"}, {"^^", "\u0302"}, {"~^", "\u0303"}, {"-^", "\u0304"}, {":^", "\u0308"},
    {"0^", "\u030A"}, {"v^", "\u030C"}};

std::string with_plain_letters(std::string_view label) {
  std::string plain;
  while (!label.empty()) {
    const auto code =
        label[0] == '\\' ? kPraatLetters.find(ascii_lower(label.substr(1, 2))) : kPraatLetters.end();
    const bool coded = code != kPraatLetters.end();
    plain += coded ? std::string_view(code->second) : label.substr(0, 1);
    label.remove_prefix(coded ? 3 : 1);
  }
  return plain;
}

/// Pronouncing dictionaries number a word's further pronunciations.
std::string_view without_variant(std::string_view label) {
  const size_t open = label.rfind('(');
  const bool numbered = open != std::string_view::npos && open > 0 && label.ends_with(')') &&
                        label.find_first_not_of("0123456789", open + 1) == label.size() - 1;
  return numbered ? label.substr(0, open) : label;
}

}  // namespace

std::string word_of_label(std::string_view label) {
  static const std::set<std::string> silences = {"sil", "sp", "eps"};
  // Without their brackets, these may be words of the story.
  static const std::set<std::string> marks = {"s",     "p",      "silence", "pause", "noise",   "speech",
                                              "music", "breath", "cough",   "laugh", "laughter"};
  label = trim(label);
  std::string word = normalise(with_plain_letters(without_variant(label)));
  const bool bracketed = label.find_first_of("<[{+") == 0;
  return silences.contains(word) || (bracketed && marks.contains(word)) ? "" : word;
}

}  // namespace cocktail::words
