#include "studies/masking/grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cocktail::masking {
namespace {

template <class T>
size_t nearest_index(const std::vector<T>& axis, T wanted) {
  return std::ranges::min_element(axis, {}, [&](T value) { return std::abs(value - wanted); }) - axis.begin();
}

}  // namespace

Point Grid::point(size_t cell) const {
  const size_t row = cell / lc_db.size();
  return {channels[row / window_ms.size()], window_ms[row % window_ms.size()], lc_db[cell % lc_db.size()]};
}

size_t Grid::nearest(Point point) const {
  const size_t row =
      nearest_index(channels, point.channels) * window_ms.size() + nearest_index(window_ms, point.window_ms);
  return row * lc_db.size() + nearest_index(lc_db, point.lc_db);
}

std::vector<std::string_view> Grid::edges(size_t cell) const {
  std::vector<std::string_view> names;
  const auto check = [&](std::string_view name, const auto& axis, auto value) {
    if (axis.size() > 1 && (value == axis.front() || value == axis.back())) names.push_back(name);
  };
  const Point at = point(cell);
  check("lc_db", lc_db, at.lc_db);
  check("window_ms", window_ms, at.window_ms);
  check("channels", channels, at.channels);
  return names;
}

SearchPath search(const Grid& grid, std::span<const double> r, size_t start) {
  SearchPath path = {start};
  size_t step = 0;
  size_t stride = 1;
  for (const size_t length : {grid.lc_db.size(), grid.window_ms.size(), grid.channels.size()}) {
    size_t best = path[step];
    double lowest = std::numeric_limits<double>::infinity();
    const size_t first = best - best / stride % length * stride;
    for (size_t cell = first; cell < first + length * stride; cell += stride) {
      if (r[cell] < lowest) lowest = r[best = cell];
    }
    path[++step] = best;
    stride *= length;
  }
  return path;
}

}  // namespace cocktail::masking
