#include "words/answers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "words/table.hpp"
#include "words/text.hpp"
#include "words/ticks.hpp"

namespace cocktail::words {
namespace {

int read_attended(const Table& row) {
  const std::string_view value = row.optional("attended");
  if (value.empty() || is_not_available(value)) return 0;
  const double story = parse_decimal(value).value_or(-1);
  if (story != 0 && story != 1 && story != 2) {
    row.refuse(fmt::format("attended is '{}'; use 1 or 2, or leave it empty", row.optional("attended")));
  }
  return static_cast<int>(story);
}

/// "s" and 16 random hexadecimal digits.
bool is_page_session(std::string_view session) {
  return session.size() == 17 && session[0] == 's' &&
         session.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

}  // namespace

AnswerReader::AnswerReader(const std::vector<std::string>& stimuli, Selection selection)
    : stimuli_(stimuli.size()), filter_(std::move(selection)), listed_(stimuli.size()) {
  std::ranges::transform(stimuli, stimuli_.begin(), normalise);
}

size_t AnswerReader::stimulus_of(const Table& row) const {
  if (stimuli_.size() == 1 && row.optional("stimulus").empty()) return 0;
  const std::string name = row.label("stimulus");
  const auto found = std::ranges::find(stimuli_, name);
  if (found == stimuli_.end()) {
    row.refuse(fmt::format("stimulus is '{}', which the sweep lacks; {}", name, suggest(name, stimuli_)));
  }
  return found - stimuli_.begin();
}

void AnswerReader::add(std::string_view text, const std::string& source) {
  std::vector<std::string> required = {"listener", "listening"};
  if (stimuli_.size() > 1) required.emplace_back("stimulus");
  if (!filter_.selection().presentations.empty()) required.emplace_back("presentation");
  Table row(text, source, required);
  const TickReader ticks(row, [this](const Table& surveyed) { return filter_.counts(surveyed); });
  std::set<std::string> read = {"listener", "listening", "stimulus", "presentation",
                                "attended", "word",      "heard"};
  const bool wide = !row.has("word") || !row.has("heard");
  while (row.next()) {
    if (!filter_.admit(row)) continue;
    if (row.optional("headphones") == "failed") {
      log::warning(
          fmt::format("listener {} failed the headphone check, and counts unless you add them to "
                      "exclude_listeners",
                      row.text("listener")));
    }
    check_origin(row, source);
    const size_t stimulus = stimulus_of(row);
    const Key key{filter_.listening(row), row.text("listener"), stimulus, row.optional("presentation")};
    const int attended = read_attended(row);
    const auto [sheet, fresh] = sheets_.try_emplace(key, source, attended);
    Rows& rows = sheet->second;
    if (fresh)
      std::tie(rows.protocol, rows.session) = std::pair(row.optional("protocol"), row.optional("session"));
    const size_t number = details_.keep(row);
    for (const auto& [word, heard] : ticks.read(row)) {
      if (!rows.heard.emplace(word, heard).second) refuse_repeat(row, word, key);
      rows.numbers[word] = number;
      if (wide) read.insert(word);
      if (!listed_[stimulus].contains(word)) listed_[stimulus][word] = place(source, row.line());
    }
    if (rows.attended != attended) {
      row.refuse(fmt::format("attended changes within the rows of {}; give one story in all", describe(key)));
    }
  }
  details_.end_table(row, read);
}

void AnswerReader::check_origin(const Table& row, const std::string& source) {
  const std::string_view experiment = row.optional("experiment");
  if (!filter_.selection().experiment.empty() && !experiment.empty() &&
      experiment != filter_.selection().experiment) {
    row.refuse(
        fmt::format("these answers are to the experiment {}, but the sweep's is {}; analyse them with the "
                    "masking.yaml that was written with their page",
                    experiment, filter_.selection().experiment));
  }
  // Other tables may have a column of this name that counts each listener's visits.
  if (!is_page_session(row.optional("session"))) return;
  const auto& [listener, file] =
      sessions_.try_emplace(std::string(row.text("session")), row.text("listener"), source).first->second;
  if (listener != row.text("listener")) {
    row.refuse(
        fmt::format("listener {} has the same session as listener {} in {}, so the same answers were "
                    "handed in twice; remove the copy",
                    row.text("listener"), listener, file));
  }
}

void AnswerReader::refuse_repeat(const Table& row, const std::string& word, const Key& key) const {
  const Rows& earlier = sheets_.at(key);
  std::string advice = "remove one row, or tell them apart in the column presentation";
  if (earlier.session != row.optional("session") && is_page_session(earlier.session)) {
    advice = fmt::format(
        "{} is from another session, so if two people had this number, change one's in the "
        "column listener",
        earlier.source);
  } else if (earlier.source != row.source()) {
    advice = fmt::format("these answers are in {} too, so remove the copy", earlier.source);
  }
  row.refuse(fmt::format("'{}' is answered twice by {}; {}", word, describe(key), advice));
}

std::string AnswerReader::describe(const Key& key) const {
  const auto& [listening, listener, stimulus, presentation] = key;
  return fmt::format("listener {} ({}, stimulus {}{}{})", listener, listening, stimuli_[stimulus],
                     presentation.empty() ? "" : ", presentation ", presentation);
}

void AnswerReader::check_stimuli(const std::string& source) const {
  for (size_t stimulus = 0; stimulus < stimuli_.size(); ++stimulus) {
    if (!listed_[stimulus].empty()) continue;
    throw UserError(source, fmt::format("has no answers for the stimulus '{}'; add a row for each listener "
                                        "and listed word",
                                        stimuli_[stimulus]));
  }
}

void AnswerReader::check_complete(const Key& key, const Rows& rows) const {
  const auto& checklist = listed_[std::get<2>(key)];
  if (rows.heard.size() == checklist.size()) return;
  std::vector<std::string> missing;
  for (const std::string& word : std::views::keys(checklist)) {
    if (!rows.heard.contains(word)) missing.push_back(word);
  }
  throw UserError(
      rows.source,
      fmt::format("{} has no row for '{}'{}, first listed at {}; give every listed word a row with "
                  "heard 0 or 1, check its spelling, or use exclude_listeners",
                  describe(key), fmt::join(missing | std::views::take(5), "', '"),
                  missing.size() > 5 ? fmt::format(" and {} more", missing.size() - 5) : "",
                  checklist.at(missing[0])));
}

void AnswerReader::warn_of_unequal_presentations() const {
  std::map<std::tuple<std::string, size_t, std::string>, std::map<std::string, int>> counts;
  for (const auto& [key, rows] : sheets_) {
    const auto& [listening, listener, stimulus, presentation] = key;
    ++counts[{listening, stimulus, rows.protocol}][listener];
  }
  for (const auto& [group, by_listener] : counts) {
    const auto [fewest, most] =
        std::ranges::minmax_element(by_listener, {}, [](auto& entry) { return entry.second; });
    if (fewest->second == most->second) continue;
    log::warning(fmt::format("in {} listening to {}, listener {} answered {} times but listener {} {} times",
                             std::get<0>(group), stimuli_[std::get<1>(group)], fewest->first, fewest->second,
                             most->first, most->second));
  }
}

Answers AnswerReader::finish(const std::string& source) const {
  filter_.finish(source);
  check_stimuli(source);
  Answers answers;
  for (const auto& checklist : listed_) {
    const auto words = std::views::keys(checklist);
    answers.checklists.emplace_back(words.begin(), words.end());
  }
  std::vector<size_t> numbers;
  for (const auto& [key, rows] : sheets_) {
    check_complete(key, rows);
    const auto& [listening, listener, stimulus, presentation] = key;
    const auto heard = std::views::values(rows.heard);
    answers.sheets.push_back(
        {listener, listening, stimulus, rows.attended, {heard.begin(), heard.end()}, presentation});
    std::ranges::copy(std::views::values(rows.numbers), std::back_inserter(numbers));
  }
  answers.details = details_.finish(numbers);
  warn_of_unequal_presentations();
  return answers;
}

}  // namespace cocktail::words
