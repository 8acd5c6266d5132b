#include "words/answer_key.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/errors.hpp"
#include "words/table.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

const std::vector<std::string> kColumns = {"word", "story"};

int read_story(const Table& row) {
  const std::string value = normalise(row.optional("story"));
  if (value.empty() || value == "foil" || is_not_available(value)) return 0;
  const double story = parse_decimal(value).value_or(-1);
  if (story != 0 && story != 1 && story != 2) {
    row.refuse(
        fmt::format("story is '{}'; use 1, 2 or foil, or rename this file if it is no answer key", value));
  }
  return static_cast<int>(story);
}

}  // namespace

bool AnswerKey::is_one(std::string_view text) { return Table::has_header(text, kColumns); }

bool AnswerKey::fits(std::string_view text, const std::string& source,
                     const std::vector<std::string>& checklist) {
  std::set<std::string> words;
  for (Table row(text, source, kColumns); row.next();) words.insert(normalise(row.optional("word")));
  const size_t shared =
      std::ranges::count_if(checklist, [&](const auto& word) { return words.contains(word); });
  return shared > 0 && 4 * shared >= 3 * std::min(words.size(), checklist.size());
}

AnswerKey::AnswerKey(std::string_view text, std::string source) : source_(std::move(source)) {
  for (Table row(text, source_, kColumns); row.next();) {
    Entry entry{.story = read_story(row), .line = row.line()};
    if (entry.story != 0 && !row.optional("occurrences").empty())
      entry.occurrences = row.number("occurrences");
    if (!entries_.emplace(normalise(row.text("word")), entry).second) {
      row.refuse(fmt::format("lists '{}' twice; list it once", row.text("word")));
    }
  }
}

void AnswerKey::check_answers(const std::vector<std::string>& checklist, const std::string& answers) const {
  std::vector<std::string> unanswered;
  for (const std::string& word : std::views::keys(entries_)) {
    if (std::ranges::count(checklist, word) == 0) unanswered.push_back(word);
  }
  for (const std::string& word : checklist) {
    if (entries_.contains(word)) continue;
    throw UserError(answers, fmt::format("'{}' is not in the answer key {}; {}", word, source_,
                                         unanswered.empty() ? "remove its answers, or add it to the key"
                                                            : suggest(word, unanswered)));
  }
  if (unanswered.empty()) return;
  throw UserError(answers,
                  fmt::format("has no answers for '{}', which the answer key lists at {}; add them, or "
                              "remove the word from the key too",
                              unanswered[0], place(source_, entries_.at(unanswered[0]).line)));
}

void AnswerKey::check_stories(const StoryPair& stories) const {
  Concordance occurrences = concordance(stories);
  for (const auto& [word, entry] : entries_) {
    for (const int story : {1, 2}) {
      const auto found = static_cast<double>(occurrences[word][story - 1].size());
      const bool own = story == entry.story;
      if (own ? found > 0 && found == entry.occurrences.value_or(found) : found == 0) continue;
      const std::string expected =
          entry.story == 0    ? "is a foil"
          : entry.occurrences ? fmt::format("occurs {} time(s) in story {}", *entry.occurrences, entry.story)
                              : fmt::format("is in story {}", entry.story);
      throw UserError(
          place(source_, entry.line),
          fmt::format("'{}' {}, but story {}, {}, holds it {} time(s); correct the word times, `tier` "
                      "or the order of the stories, or else this key",
                      word, expected, story, stories[story - 1].source, found));
    }
  }
}

}  // namespace cocktail::words
