#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "words/table.hpp"

namespace cocktail::words {

/// One cell that says whether a word was heard.
struct Tick {
  /// Normalised.
  std::string word;
  uint8_t heard = 0;
};

/// Reads the ticks of a table of answers. A long table has the columns word and heard, and a wide one has a
/// column for each word. What a blank or an x means depends on the other cells, so all rows are surveyed
/// first.
class TickReader {
 public:
  /// `counts` tells which rows are to be read. `item` is the column of a long table that names the word.
  TickReader(const Table& table, const std::function<bool(const Table&)>& counts, std::string item = "word");

  /// The ticks of the table's current row.
  std::vector<Tick> read(const Table& row) const;

 private:
  enum class Mark { kYes, kCheck, kCross, kNo, kBlank, kOther };

  /// What a column holds in the rows that count.
  struct Column {
    size_t index = 0;
    std::string word;
    /// The line on which each kind of mark first stands.
    std::map<Mark, size_t> first;
    size_t longest = 0;
    /// The stimuli for which some cell says yes or no.
    std::set<std::string> marked_stimuli;
  };

  static Mark mark_of(std::string_view cell);
  void find_columns(const Table& table);
  static void survey(const Table& row, Column& column);
  void drop_descriptions(const Table& table);
  uint8_t read_mark(const Table& row, std::string_view cell, const std::string& word) const;

  std::string item_;
  bool wide_ = false;
  std::vector<Column> columns_;
  std::set<std::string> stimuli_;
  /// As in Column, for all of them.
  std::map<Mark, size_t> first_;
};

}  // namespace cocktail::words
