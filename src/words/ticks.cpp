#include "words/ticks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/log.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

/// These columns say whose answers a row holds.
const std::set<std::string> kSheetColumns = {"listener", "listening",  "stimulus", "presentation",
                                             "attended", "experiment", "protocol", "session"};
/// These are no words even if they are left empty.
const std::set<std::string> kRemarks = {"notes", "comment", "comments", "remarks"};

}  // namespace

TickReader::Mark TickReader::mark_of(std::string_view cell) {
  static const std::map<std::string, Mark> marks = {
      {"", Mark::kBlank},  {"yes", Mark::kYes}, {"y", Mark::kYes},    {"true", Mark::kYes},
      {"no", Mark::kNo},   {"n", Mark::kNo},    {"false", Mark::kNo}, {"x", Mark::kCross},
      {"×", Mark::kCross}, {"✓", Mark::kCheck}, {"✔", Mark::kCheck}};
  if (const auto mark = marks.find(ascii_lower(cell)); mark != marks.end()) return mark->second;
  const std::optional<double> number = parse_decimal(cell);
  return number == 1 ? Mark::kYes : number == 0 ? Mark::kNo : Mark::kOther;
}

TickReader::TickReader(const Table& table, const std::function<bool(const Table&)>& counts, std::string item)
    : item_(std::move(item)), wide_(!table.has(item_) || !table.has("heard")) {
  find_columns(table);
  for (Table row = table; row.next();) {
    if (!counts(row)) continue;
    stimuli_.insert(normalise(row.optional("stimulus")));
    for (Column& column : columns_) survey(row, column);
  }
  if (wide_ && !stimuli_.empty()) drop_descriptions(table);
  for (const Column& column : columns_) first_.insert(column.first.begin(), column.first.end());
}

void TickReader::find_columns(const Table& table) {
  if (!wide_) {
    columns_.push_back({table.index_of("heard")});
    return;
  }
  for (size_t index = 0; index < table.headings().size(); ++index) {
    const std::string word = normalise(table.headings()[index]);
    if (!word.empty() && !kSheetColumns.contains(word)) columns_.push_back({index, word});
  }
}

void TickReader::survey(const Table& row, Column& column) {
  const std::string_view cell = row.cell(column.index);
  const Mark mark = mark_of(cell);
  column.first.try_emplace(mark, row.line());
  column.longest = std::max(column.longest, cell.size());
  if (mark != Mark::kBlank && mark != Mark::kOther)
    column.marked_stimuli.insert(normalise(row.optional("stimulus")));
}

void TickReader::drop_descriptions(const Table& table) {
  // A stray "?" in a column of blanks is a doubtful answer, and is refused when its row is read.
  const auto describes = [](const Column& column) {
    constexpr size_t kLongestSlip = 3;
    return column.marked_stimuli.empty() && (!column.first.contains(Mark::kBlank) ||
                                             column.longest > kLongestSlip || kRemarks.contains(column.word));
  };
  std::vector<std::string> dropped;
  for (const Column& column : columns_) {
    if (describes(column)) dropped.push_back(column.word);
  }
  std::erase_if(columns_, describes);
  // With one column of answers, this is a long table that calls its columns otherwise.
  if (columns_.size() < 2 || std::ranges::count(dropped, "word") > 0) {
    table.refuse(
        fmt::format("has no column named {}; add the columns word and heard, or give each word a column "
                    "of 1 and 0",
                    table.has("word") ? "heard" : "word"));
  }
  if (dropped.empty()) return;
  log::warning(fmt::format("{}: these columns hold no ticks, and are not taken for words: {}", table.source(),
                           fmt::join(dropped, ", ")));
}

std::vector<Tick> TickReader::read(const Table& row) const {
  if (!wide_) {
    const std::string word = row.label(item_);
    return {{word, read_mark(row, row.optional("heard"), word)}};
  }
  std::vector<Tick> ticks;
  const std::string stimulus = normalise(row.optional("stimulus"));
  for (const Column& column : columns_) {
    const std::string_view cell = row.cell(column.index);
    if (stimuli_.size() > 1 && !column.marked_stimuli.contains(stimulus)) {
      if (cell.empty() && !first_.contains(Mark::kNo)) {
        row.refuse(
            fmt::format("nobody ticked '{}' for this stimulus, so it may not have been on its list; give "
                        "each stimulus a file of its own, or write 0 for each word that was not heard",
                        column.word));
      }
      const bool of_another = !column.marked_stimuli.empty();
      if (of_another && (cell.empty() || is_not_available(cell))) continue;
    }
    ticks.push_back({column.word, read_mark(row, cell, column.word)});
  }
  return ticks;
}

uint8_t TickReader::read_mark(const Table& row, std::string_view cell, const std::string& word) const {
  const auto refuse = [&](std::string_view advice) {
    const std::string whose =
        row.has("listener") ? fmt::format("listener {} and ", row.text("listener")) : "";
    row.refuse(fmt::format("heard is '{}' for {}the {} '{}'; {}", cell, whose, item_, word, advice));
  };
  const auto has = [&](Mark mark) { return first_.contains(mark); };
  const Mark mark = mark_of(cell);
  if (mark == Mark::kOther) {
    refuse(fmt::format("use 1 or 0, yes or no, Y or N, true or false, or x or blank{}",
                       wide_ ? ", or remove the column if it is no word" : ""));
  }
  if (mark == Mark::kBlank && has(Mark::kNo)) {
    refuse(
        fmt::format("line {} says no, so a blank is a missing answer; fill it in, or use "
                    "exclude_listeners",
                    first_.at(Mark::kNo)));
  }
  if (mark == Mark::kBlank && !has(Mark::kYes) && !has(Mark::kCheck) && !has(Mark::kCross)) {
    refuse("the file holds no tick at all, so write 0 if nothing was heard");
  }
  const bool against_blanks = has(Mark::kBlank) && !has(Mark::kNo);
  if (mark == Mark::kCross && (has(Mark::kCheck) || (has(Mark::kYes) && !against_blanks))) {
    refuse("other cells say yes in another way, so x may mean no or missing; use 1 and 0");
  }
  return mark == Mark::kNo || mark == Mark::kBlank ? 0 : 1;
}

}  // namespace cocktail::words
