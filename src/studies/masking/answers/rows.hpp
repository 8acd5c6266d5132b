#pragma once

#include "store/dataset.hpp"
#include "studies/masking/answers/conditions.hpp"

namespace cocktail::masking {

/// Fills arrays that begin with the same dimensions, by appending one row after another.
struct Rows {
  store::Dataset* results;
  /// Of the arrays' names.
  std::string prefix;
  store::Dimensions leading;

  /// `own` are the row's dimensions.
  void add(const std::string& name, const std::vector<double>& row, const store::Dimensions& own = {}) const;
  /// A value for each of the condition's words, and NaN for the study's others.
  void add_by_word(const std::string& name, const std::vector<double>& values, const Condition& condition,
                   size_t words) const;
  /// NAME_channels, NAME_window_ms and NAME_lc_db, which are NaN without a cell.
  void add_cell(const std::string& name, const Grid& grid, std::optional<size_t> cell,
                const store::Dimensions& own = {}) const;
};

/// Every condition and where its results go: first the kinds of listening, along the dimension `listening`,
/// and then followed and ignored words, along `attended` and with the prefix "attended_". Adds those two
/// scales.
std::vector<std::pair<Condition, Rows>> rows_of(Words words, Sheets sheets, const StrataSettings& strata,
                                                store::Dataset& results);

}  // namespace cocktail::masking
