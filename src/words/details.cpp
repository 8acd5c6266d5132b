#include "words/details.hpp"

#include <fmt/format.h>

#include "words/text.hpp"

namespace cocktail::words {

size_t DetailReader::keep(const Table& row) {
  rows_.push_back({tables_.size(), row.cells()});
  return rows_.size() - 1;
}

void DetailReader::end_table(const Table& table, const std::set<std::string>& read) {
  std::map<std::string, size_t>& kept = tables_.emplace_back();
  for (size_t index = 0; index < table.columns().size(); ++index) {
    const std::string& column = table.columns()[index];
    if (column.empty() || read.contains(column) || read.contains(normalise(table.headings()[index])))
      continue;
    std::string name = column;
    for (int copy = 2; !kept.emplace(name, index).second; ++copy) name = fmt::format("{}_{}", column, copy);
  }
}

Details DetailReader::finish(std::span<const size_t> rows) const {
  std::set<std::string> columns;
  for (const auto& table : tables_) {
    for (const auto& [name, index] : table) columns.insert(name);
  }
  Details details{{columns.begin(), columns.end()}};
  details.cells.reserve(rows.size() * columns.size());
  for (const size_t row : rows) {
    const auto& [table, cells] = rows_[row];
    for (const std::string& column : details.columns) {
      const auto found = tables_[table].find(column);
      const bool given = found != tables_[table].end() && found->second < cells.size();
      details.cells.push_back(given ? cells[found->second] : "");
    }
  }
  return details;
}

}  // namespace cocktail::words
