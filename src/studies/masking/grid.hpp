#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "store/dataset.hpp"

namespace cocktail::masking {

/// One setting of the masks.
struct Point {
  int64_t channels;
  double window_ms;
  double lc_db;
};

/// Sorted axes. Cells are numbered row-major over (channels, window_ms, lc_db).
struct Grid {
  std::vector<int64_t> channels;
  std::vector<double> window_ms;
  std::vector<double> lc_db;

  size_t size() const { return channels.size() * window_ms.size() * lc_db.size(); }
  store::Dimensions dimensions() const {
    return {{"channels", channels.size()}, {"window_ms", window_ms.size()}, {"lc_db", lc_db.size()}};
  }
  Point point(size_t cell) const;
  /// The nearest value on each axis, the lower on ties.
  size_t nearest(Point point) const;
  /// The names of the axes with several values on which the cell is the first or the last.
  std::vector<std::string_view> edges(size_t cell) const;
};

/// The cell at the start, and after the search has moved along LC, the window and the channels.
using SearchPath = std::array<size_t, 4>;

/// The paper's search: one pass that minimises `r` along each axis in turn. It skips cells where r is NaN,
/// and takes the lowest on ties.
SearchPath search(const Grid& grid, std::span<const double> r, size_t start);

}  // namespace cocktail::masking
