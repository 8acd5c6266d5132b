#include "words/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "core/errors.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

constexpr size_t kMaxTitleLines = 100;
constexpr size_t kMaxColumns = 16'384;

/// Removes one record from `text`. Empty if a quote is never closed, or the record is too wide.
std::optional<std::vector<std::string>> take_record(std::string_view& text, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  while (!text.empty() && cells.size() <= kMaxColumns) {
    const char c = text.front();
    text.remove_prefix(1);
    std::string& cell = cells.back();
    if (c == '"' && quoted && text.starts_with('"')) {
      cell += c;
      text.remove_prefix(1);
    } else if (c == '"' && (quoted || cell.empty())) {
      quoted = !quoted;
    } else if (!quoted && c == '\n') {
      break;
    } else if (!quoted && c == separator) {
      cells.emplace_back();
    } else if (c != ' ' || !cell.empty()) {
      cell += c;
    }
  }
  if (quoted || cells.size() > kMaxColumns) return std::nullopt;
  for (std::string& cell : cells) cell = trim(cell);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// "Start (s)" becomes "start_s".
std::string column_name(std::string_view heading) {
  std::string name;
  for (const char c : normalise(heading)) {
    const bool joins = std::string_view(" _-.([").find(c) != std::string_view::npos;
    if (!joins || !name.ends_with('_')) name += joins ? '_' : c;
  }
  return name;
}

}  // namespace

Table::Table(std::string_view text, std::string source, const std::vector<std::string>& required,
             const Aliases& aliases)
    : rest_(text), source_(std::move(source)) {
  if (trim(text).empty()) throw UserError(source_, "is empty; check that it was saved");
  if (const std::vector<std::string> missing = find_header(required, aliases); !missing.empty()) {
    throw UserError(source_, fmt::format("has no column named {}; add a header with {}, separated by commas, "
                                         "semicolons or tabs",
                                         fmt::join(missing, " or "), fmt::join(required, ", ")));
  }
}

bool Table::has_header(std::string_view text, const std::vector<std::string>& required,
                       const Aliases& aliases) {
  return Table(text).find_header(required, aliases).empty();
}

void Table::rename(const Aliases& aliases) {
  for (const auto& [name, others] : aliases) {
    for (const std::string& other : others) {
      if (!has(name)) std::ranges::replace(columns_, other, name);
    }
  }
}

std::vector<std::string> Table::find_header(const std::vector<std::string>& required,
                                            const Aliases& aliases) {
  std::vector<std::string> fewest_missing = required;
  while (!rest_.empty() && next_line_ <= kMaxTitleLines) {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    line_ = next_line_++;
    for (const char separator : {',', ';', '\t'}) {
      std::string_view record = line;
      separator_ = separator;
      header_ = take_record(record, separator).value_or(std::vector<std::string>());
      columns_.resize(header_.size());
      std::ranges::transform(header_, columns_.begin(), column_name);
      rename(aliases);
      std::vector<std::string> missing = required;
      std::erase_if(missing, [&](const std::string& column) { return has(column); });
      if (missing.empty()) return {};
      if (missing.size() < fewest_missing.size()) fewest_missing = missing;
    }
  }
  return fewest_missing;
}

bool Table::next() {
  while (!rest_.empty()) {
    const std::string_view before = rest_;
    line_ = next_line_;
    auto record = take_record(rest_, separator_);
    if (!record) refuse(fmt::format("has a quote that is never closed, or over {} cells", kMaxColumns));
    next_line_ += std::ranges::count(before.substr(0, before.size() - rest_.size()), '\n');
    cells_ = std::move(*record);
    if (cells_.empty() || cells_ == header_) continue;  // Joined files repeat the header.
    if (cells_.size() > header_.size()) {
      refuse(fmt::format("has {} cells under {} headings; name every column, and quote cells that hold '{}'",
                         cells_.size(), header_.size(), separator_));
    }
    return true;
  }
  return false;
}

bool Table::has(std::string_view column) const { return std::ranges::count(columns_, column) > 0; }

std::optional<std::string> Table::find(std::string_view heading) const {
  std::string name = column_name(heading);
  if (name.empty()) return std::nullopt;
  if (has(name)) return name;
  const auto renamed = std::ranges::find(header_, name, column_name);
  return renamed == header_.end() ? std::nullopt : std::optional(columns_[renamed - header_.begin()]);
}

size_t Table::index_of(std::string_view column) const {
  if (std::ranges::count(columns_, column) > 1) {
    throw UserError(source_, fmt::format("has two columns named {}; rename one", column));
  }
  return std::ranges::find(columns_, column) - columns_.begin();
}

std::string_view Table::optional(std::string_view column) const {
  const size_t index = index_of(column);
  if (index >= cells_.size()) return {};
  if (cells_[index].find('\n') != std::string::npos) {
    refuse(fmt::format("{} runs over several lines; look for a stray quote", column));
  }
  return cells_[index];
}

std::string_view Table::text(std::string_view column) const {
  const std::string_view cell = optional(column);
  if (cell.empty()) refuse(fmt::format("{} is empty; fill it in or remove the row", column));
  return cell;
}

std::string Table::label(std::string_view column) const {
  std::string label = normalise(text(column));
  if (label.empty()) refuse(fmt::format("{} is '{}'; use letters or digits", column, text(column)));
  return label;
}

double Table::number(std::string_view column) {
  const std::string_view cell = text(column);
  const std::optional<double> value = parse_decimal(cell);
  if (!value) refuse(fmt::format("{} is '{}'; use a plain number, such as 1234.5", column, cell));
  if (const size_t mark = cell.find_first_of(".,"); mark != std::string_view::npos) {
    if (decimal_mark_ != 0 && decimal_mark_ != cell[mark]) {
      refuse(
          fmt::format("{} is '{}', but earlier numbers have '{}' for their decimal mark; use one mark, "
                      "and none for thousands",
                      column, cell, decimal_mark_));
    }
    decimal_mark_ = cell[mark];
  }
  return *value;
}

void Table::refuse(std::string_view problem) const { throw UserError(place(source_, line_), problem); }

}  // namespace cocktail::words
