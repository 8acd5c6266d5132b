#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "words/table.hpp"

namespace cocktail::words {

/// The columns of the answers that the analysis does not read, which are kept for the user's own models.
struct Details {
  /// Sorted.
  std::vector<std::string> columns;
  /// (answer, column), where the answers run through the sheets and then through each one's words.
  std::vector<std::string> cells;
};

/// Collects them from tables whose columns may differ.
class DetailReader {
 public:
  /// Keeps the table's current row, and returns its number.
  size_t keep(const Table& row);
  /// Call it after a table's last row. `read` holds the columns to leave out, as Table names them or as
  /// normalised headings.
  void end_table(const Table& table, const std::set<std::string>& read);
  /// `rows` has the number of each answer's row.
  Details finish(std::span<const size_t> rows) const;

 private:
  struct Row {
    size_t table;
    std::vector<std::string> cells;
  };

  std::vector<Row> rows_;
  /// For each table, where its kept columns are.
  std::vector<std::map<std::string, size_t>> tables_;
};

}  // namespace cocktail::words
