#include "words/time_table.hpp"

#include <map>
#include <set>

#include "core/errors.hpp"
#include "words/table.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

const Table::Aliases kAliases = {
    {"word", {"words", "label", "text", "token"}},
    {"start_s", {"start", "begin", "onset", "tmin", "xmin", "start_time", "start_time_s", "onset_s"}},
    {"end_s", {"end", "stop", "offset", "tmax", "xmax", "end_time", "end_time_s", "offset_s"}},
    {"tier", {"type"}}};

/// A spreadsheet may have put it in quotes.
std::optional<double> read_seconds(std::string_view cell) {
  std::string number(trim(cell));
  std::erase(number, '"');
  return parse_decimal(number);
}

std::optional<Interval> read_label(std::string_view line) {
  const std::vector<std::string_view> cells = split(line, "\t");
  if (cells.size() < 2) return std::nullopt;
  const std::optional<double> start_s = read_seconds(cells[0]);
  const std::optional<double> end_s = read_seconds(cells[1]);
  if (!start_s || !end_s) return std::nullopt;
  return Interval{std::string(line.substr(cells[0].size() + 1 + cells[1].size())), *start_s, *end_s};
}

double read_time(Table& row, std::string_view column) {
  const std::string_view cell = row.optional(column);
  return cell.empty() || is_not_available(cell) ? kUntimed : row.number(column);
}

/// A column of this name may also sort words into classes of the user's own.
bool names_tiers(Table row) {
  static const std::set<std::string> usual = {"words", "phone", "phones"};
  while (row.next()) {
    if (usual.contains(normalise(row.optional("tier")))) return true;
  }
  return false;
}

}  // namespace

bool is_label_track(std::string_view text) { return read_label(first_line(trim(text))).has_value(); }

std::vector<Interval> parse_label_track(std::string_view text, const std::string& source) {
  std::vector<Interval> labels;
  size_t number = 0;
  for (const std::string_view line : split(text, "\n")) {
    ++number;
    if (trim(line).empty() || line.starts_with('\\')) continue;  // A label's range of frequencies.
    std::optional<Interval> label = read_label(line);
    if (!label) {
      throw UserError(place(source, number), "is not a label; give its start, end and word, parted by tabs");
    }
    label->line = number;
    labels.push_back(std::move(*label));
  }
  return labels;
}

std::vector<Tier> parse_time_table(std::string_view text, const std::string& source) {
  if (!Table::has_header(text, {"word"}, kAliases) && !Table::has_header(text, {"start_s"}, kAliases)) {
    throw UserError(source,
                    "holds no word times; give a TextGrid, Whisper's JSON, Audacity's labels, or a table "
                    "with the header word,start,end");
  }
  Table row(text, source, {"word", "start_s", "end_s"}, kAliases);
  const bool tiered = names_tiers(row);
  std::map<std::pair<std::string, std::string>, std::vector<Interval>> by_speaker;
  while (row.next()) {
    const Interval label{std::string(row.optional("word")), read_time(row, "start_s"),
                         read_time(row, "end_s"), row.line()};
    by_speaker[{std::string(tiered ? row.optional("speaker") : ""), tiered ? row.label("tier") : ""}]
        .push_back(label);
  }
  if (by_speaker.empty()) return {Tier()};
  const bool one_speaker = by_speaker.begin()->first.first == by_speaker.rbegin()->first.first;
  std::vector<Tier> tiers;
  for (auto& [key, labels] : by_speaker) {
    const auto& [speaker, tier] = key;
    tiers.push_back({one_speaker ? tier : fmt::format("{} - {}", speaker, tier), std::move(labels)});
  }
  return tiers;
}

}  // namespace cocktail::words
