#pragma once

#include <map>
#include <set>
#include <string>

#include "words/table.hpp"

namespace cocktail::words {

/// Which rows count.
struct Selection {
  std::set<std::string> excluded_listeners;
  /// Empty for all.
  std::set<std::string> presentations;
  /// Unless it is empty, rows that name another experiment are refused.
  std::string experiment;
};

/// Selects rows of answers by listener and presentation, and reads their kind of listening.
class RowFilter {
 public:
  explicit RowFilter(Selection selection) : selection_(std::move(selection)) {}

  const Selection& selection() const { return selection_; }
  bool counts(const Table& row) const;
  /// The same, and notes that the row's listener and presentation exist.
  bool admit(const Table& row);
  std::string listening(const Table& row);

  /// Refuses a selection that names what no row had, and a slip in the column listening, which would make a
  /// condition of its own. `source` names all the tables.
  void finish(const std::string& source) const;

 private:
  Selection selection_;
  std::set<std::string> listeners_;
  std::set<std::string> presentations_;
  /// A file that has each.
  std::map<std::string, std::string> listenings_;
};

}  // namespace cocktail::words
