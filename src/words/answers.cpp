#include "words/answers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "words/spelling.hpp"
#include "words/table.hpp"
#include "words/text.hpp"
#include "words/ticks.hpp"

namespace cocktail::words {
namespace {

/// The paper calls its conditions UNDIR and DIR.
std::string spelled_out(const std::string& listening) {
  return listening == "undir" || listening == "dir" ? listening + "ected" : listening;
}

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

void require_known(const std::set<std::string>& named, const std::set<std::string>& known,
                   std::string_view what, const std::string& source) {
  for (const std::string& name : named) {
    if (known.contains(name)) continue;
    throw UserError(source, fmt::format("has no {} '{}', which the sweep names; {}", what, name,
                                        suggest(name, {known.begin(), known.end()})));
  }
}

}  // namespace

AnswerReader::AnswerReader(const std::vector<std::string>& stimuli, Selection selection)
    : stimuli_(stimuli.size()), selection_(std::move(selection)), listed_(stimuli.size()) {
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

bool AnswerReader::counts(const Table& row) const {
  return !selection_.excluded_listeners.contains(std::string(row.text("listener"))) &&
         (selection_.presentations.empty() ||
          selection_.presentations.contains(std::string(row.optional("presentation"))));
}

void AnswerReader::add(std::string_view text, const std::string& source) {
  std::vector<std::string> required = {"listener", "listening"};
  if (stimuli_.size() > 1) required.emplace_back("stimulus");
  if (!selection_.presentations.empty()) required.emplace_back("presentation");
  Table row(text, source, required);
  const TickReader ticks(row, [this](const Table& surveyed) { return counts(surveyed); });
  std::set<std::string> failed_check;
  while (row.next()) {
    const std::string& listener = *listeners_.emplace(row.text("listener")).first;
    const std::string& presentation = *presentations_.emplace(row.optional("presentation")).first;
    if (!counts(row)) continue;

    if (row.optional("headphones") == "failed" && failed_check.insert(listener).second) {
      log::warning(
          fmt::format("listener {} failed the headphone check, and counts unless you add them to "
                      "exclude_listeners",
                      listener));
    }
    check_origin(row, source);
    const size_t stimulus = stimulus_of(row);
    const Key key{spelled_out(row.label("listening")), listener, stimulus, presentation};
    const int attended = read_attended(row);
    const auto [sheet, fresh] = sheets_.try_emplace(key, source, attended);
    Rows& rows = sheet->second;
    if (fresh)
      std::tie(rows.protocol, rows.session) = std::pair(row.optional("protocol"), row.optional("session"));
    for (const auto& [word, heard] : ticks.read(row)) {
      if (!rows.heard.emplace(word, heard).second) refuse_repeat(row, word, key);
      if (!listed_[stimulus].contains(word)) listed_[stimulus][word] = place(source, row.line());
    }
    if (rows.attended != attended) {
      row.refuse(fmt::format("attended changes within the rows of {}; give one story in all", describe(key)));
    }
  }
}

void AnswerReader::check_origin(const Table& row, const std::string& source) {
  const std::string_view experiment = row.optional("experiment");
  if (!selection_.experiment.empty() && !experiment.empty() && experiment != selection_.experiment) {
    row.refuse(
        fmt::format("these answers are to the experiment {}, but the sweep's is {}; analyse them with the "
                    "masking.yaml that was written with their page",
                    experiment, selection_.experiment));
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

void AnswerReader::check_selection(const std::string& source) const {
  require_known(selection_.excluded_listeners, listeners_, "listener", source);
  require_known(selection_.presentations, presentations_, "presentation", source);
  for (size_t stimulus = 0; stimulus < stimuli_.size(); ++stimulus) {
    if (!listed_[stimulus].empty()) continue;
    throw UserError(source, fmt::format("has no answers for the stimulus '{}'; add a row for each listener "
                                        "and listed word",
                                        stimuli_[stimulus]));
  }
}

void AnswerReader::check_listenings() const {
  std::map<std::string, std::string> sources;
  for (const auto& [key, rows] : sheets_) sources.try_emplace(std::get<0>(key), rows.source);
  for (const auto& [label, source] : sources) {
    if (label.find_first_of("0123456789") != std::string::npos) continue;  // Numbered on purpose.
    for (const std::string usual : {"undirected", "directed"}) {
      if (label == usual || !sources.contains(usual) ||
          !within_edits(letters_of(label), letters_of(usual), 1))
        continue;
      throw UserError(source, fmt::format("listening is '{}' in some rows and '{}' in others; correct it, or "
                                          "give that condition a more distinct name",
                                          label, usual));
    }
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
  check_selection(source);
  check_listenings();
  Answers answers;
  for (const auto& checklist : listed_) {
    const auto words = std::views::keys(checklist);
    answers.checklists.emplace_back(words.begin(), words.end());
  }
  for (const auto& [key, rows] : sheets_) {
    check_complete(key, rows);
    const auto& [listening, listener, stimulus, presentation] = key;
    const auto heard = std::views::values(rows.heard);
    answers.sheets.push_back({listener, listening, stimulus, rows.attended, {heard.begin(), heard.end()}});
  }
  warn_of_unequal_presentations();
  return answers;
}

}  // namespace cocktail::words
