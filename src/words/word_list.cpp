#include "words/word_list.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "core/errors.hpp"
#include "words/table.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

constexpr std::string_view kSeparators = ",;\t";

/// A heading counts only above the first word, since "foil" and "word" may be listed too.
std::optional<std::string> find_heading(const std::vector<std::string_view>& lines) {
  static const std::set<std::string> headings = {"words", "foil", "foils", "checklist"};
  for (const std::string_view line : lines) {
    if (trim(line).starts_with('#')) continue;
    const std::vector<std::string_view> cells = split(line, kSeparators);
    if (std::ranges::count(cells, "word", normalise) > 0) return "word";
    std::string first = normalise(cells[0]);
    if (headings.contains(first)) return first;
    const bool is_title = first.empty() || first.find(' ') != std::string::npos || line.starts_with("sep=");
    if (!is_title) break;
  }
  return std::nullopt;
}

}  // namespace

std::string listed_word(std::string_view entry, const std::string& where) {
  std::string word = normalise(entry);
  if (word.empty() || word.find_first_of(" ,;\t\n") != std::string::npos) {
    throw UserError(where, fmt::format("'{}' is not one word; list single words", trim(entry)));
  }
  return word;
}

std::vector<std::string> parse_word_list(std::string_view text, const std::string& source) {
  const std::vector<std::string_view> lines = split(text, "\n");
  std::vector<std::string> words;
  const auto add = [&](std::string_view entry, size_t line) {
    if (!normalise(entry).empty()) words.push_back(listed_word(entry, place(source, line)));
  };
  if (const std::optional<std::string> heading = find_heading(lines)) {
    for (Table row(text, source, {*heading}); row.next();) {
      if (!row.optional(*heading).starts_with('#')) add(row.optional(*heading), row.line());
    }
  } else {
    for (size_t line = 0; line < lines.size(); ++line) {
      if (trim(lines[line]).starts_with('#')) continue;
      for (const std::string_view entry : split(lines[line], kSeparators)) {
        if (entry != lines[line] && parse_number(trim(entry))) {
          throw UserError(place(source, line + 1),
                          "looks like a row of a table; start it with one header, with a column word");
        }
        add(entry, line + 1);
      }
    }
  }
  if (words.empty()) throw UserError(source, "lists no words; give one on each line");
  return words;
}

}  // namespace cocktail::words
