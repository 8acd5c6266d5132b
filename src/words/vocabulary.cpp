#include "words/vocabulary.hpp"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "words/text.hpp"

namespace cocktail::words {
namespace {

constexpr std::string_view kFunctionWords = R"(
a about above across after afterwards again against ago all almost alone along already also although always am
amid among amongst an and another any anybody anyhow anyone anything anyway anywhere are around as at away back
be because become becomes been before behind being below beneath beside besides between beyond both but by can
cannot could despite did do does doing done down during each either else elsewhere enough even ever every
everybody everyone everything everywhere except few fewer for from further had hardly has have having he hence
her here hers herself him himself his how however i if in indeed inside instead into is it its itself just
last later least less lest like many may maybe me meanwhile merely might more moreover most mostly much must my
myself near nearly neither never nevertheless next no nobody none nor not nothing now nowhere of off often on
once only onto or other others otherwise ought our ours ourselves out outside over own past perhaps quite
rather really same seldom several shall she should since so some somebody somehow someone something sometimes
somewhat somewhere soon still such than that the thee their theirs them themselves then there thereby therefore
these they this those thou though through throughout thus till to together too toward towards twice under
underneath unless unlike until unto up upon us usually very was we well were what whatever when whenever where
whereas wherever whether which whichever while whilst who whoever whom whose why will with within without would
yet you your yours yourself yourselves
zero one ones two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
first second third half)";

bool is_letter(UChar32 character) { return (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK)) != 0; }

/// The normalised runs of characters for which `inside` holds.
template <class Inside>
std::vector<std::string> runs_of(std::string_view utf8, Inside inside) {
  const icu::UnicodeString text = icu::UnicodeString::fromUTF8(utf8).append(u' ');
  std::vector<std::string> runs;
  for (int32_t begin = 0, end = 0; end < text.length(); ++end) {
    if (inside(text.char32At(end))) continue;
    std::string run;
    run = normalise(text.tempSubStringBetween(begin, end).toUTF8String(run));
    if (!run.empty()) runs.push_back(run);
    begin = end + 1;
  }
  return runs;
}

/// Not a word, but the same for the regular inflections of one: "carries" and "carry" give "carri".
std::string stem_of(std::string word) {
  const auto strip = [&](std::string_view ending) {
    const bool strips = word.size() >= ending.size() + 3 && word.ends_with(ending);
    if (strips) word.resize(word.size() - ending.size());
    return strips;
  };
  if (!word.ends_with("ss")) strip("s");
  for (const std::string_view ending : {"ing", "est", "ed", "er", "ly"}) {
    if (!word.ends_with("eed") && strip(ending)) break;
  }
  strip("e");
  if (word.ends_with('y')) word.back() = 'i';
  if (word.size() > 3 && word.back() == word[word.size() - 2]) word.pop_back();
  return word;
}

std::vector<std::string> stems_of(const std::string& word) {
  std::vector<std::string> stems = runs_of(word, is_letter);
  if (stems.size() > 1) std::erase_if(stems, [](const std::string& part) { return part.size() < 3; });
  std::ranges::transform(stems, stems.begin(), stem_of);
  stems.push_back(word);
  return stems;
}

}  // namespace

bool long_enough(std::string_view word) {
  const size_t letters =
      std::ranges::count_if(word, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
  return letters >= kShortestDrawnWord;
}

bool is_phrase(std::string_view label) { return label.find_first_of(" \t\n") != std::string_view::npos; }

bool is_function_word(std::string_view word) {
  static const std::vector<std::string> listed = split_words(kFunctionWords);
  return std::ranges::find(listed, word) != listed.end();
}

bool is_content_word(std::string_view word) {
  return long_enough(word) && runs_of(word, is_letter) == std::vector{std::string(word)} &&
         !is_function_word(word);
}

std::vector<std::string> split_words(std::string_view text) {
  return runs_of(text, [](UChar32 character) {
    return is_letter(character) || u_isdigit(character) ||
           std::u32string_view(U"-'\u2019").find(character) != std::u32string_view::npos;
  });
}

void Families::add(const std::string& word) {
  for (const std::string& stem : stems_of(word)) members_[stem].insert(word);
}

std::set<std::string> Families::of(const std::string& word) const {
  std::set<std::string> family;
  for (const std::string& stem : stems_of(word)) {
    if (const auto found = members_.find(stem); found != members_.end()) {
      family.insert(found->second.begin(), found->second.end());
    }
  }
  return family;
}

}  // namespace cocktail::words
