#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cocktail::words {

/// Steps through the rows of a CSV file. The header is the first line that holds all required columns, in any
/// order or case, and shows whether commas, semicolons or tabs separate them. Empty rows are skipped.
class Table {
 public:
  /// For some columns, the other names under which they are sought if their own is not there.
  using Aliases = std::map<std::string, std::vector<std::string>>;

  /// `text` must outlive the table.
  Table(std::string_view text, std::string source, const std::vector<std::string>& required,
        const Aliases& aliases = {});

  static bool has_header(std::string_view text, const std::vector<std::string>& required,
                         const Aliases& aliases = {});

  /// Moves to the next row, if there is one.
  bool next();

  /// The row's cell, trimmed. Empty if the table has no such column.
  std::string_view optional(std::string_view column) const;
  /// The same, refusing an empty cell.
  std::string_view text(std::string_view column) const;
  /// The same normalised, refusing a cell without letters or digits.
  std::string label(std::string_view column) const;
  /// Takes decimal points or decimal commas, but not both in one file.
  double number(std::string_view column);

  /// The row's cell under one of the headings, trimmed.
  std::string_view cell(size_t index) const {
    return index < cells_.size() ? cells_[index] : std::string_view();
  }

  bool has(std::string_view column) const;
  /// The number of headings if there is no such column.
  size_t index_of(std::string_view column) const;
  /// The name of the column that the user means, however they spell its heading.
  std::optional<std::string> find(std::string_view heading) const;
  /// The names that the columns go by: "start_s" for "Start (s)".
  const std::vector<std::string>& columns() const { return columns_; }
  /// The row's cells, up to the last that is not empty.
  const std::vector<std::string>& cells() const { return cells_; }
  /// As written.
  const std::vector<std::string>& headings() const { return header_; }
  const std::string& source() const { return source_; }
  size_t line() const { return line_; }
  /// Throws "<file:line>: <problem>".
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  explicit Table(std::string_view text) : rest_(text) {}

  /// The required columns that the best line lacks.
  std::vector<std::string> find_header(const std::vector<std::string>& required, const Aliases& aliases);
  void rename(const Aliases& aliases);

  std::string_view rest_;
  std::string source_;
  char separator_ = ',';
  char decimal_mark_ = 0;
  std::vector<std::string> columns_;
  std::vector<std::string> header_;
  std::vector<std::string> cells_;
  size_t line_ = 0;
  size_t next_line_ = 1;
};

}  // namespace cocktail::words
