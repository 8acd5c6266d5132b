#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace cocktail::stats {

inline constexpr size_t kBatch = 24;
inline constexpr size_t kRowMultiple = 4;

/// One value for each of the columns that are worked on together.
struct alignas(64) Batch : std::array<double, kBatch> {};

struct Extremes {
  Batch lowest;
  Batch highest;
};

/// The extremes of each column of the product of `rows` (a multiple of kRowMultiple, n) and `columns`
/// (n, kBatch), which is never stored. A column's result does not depend on its position.
Extremes product_extremes(std::span<const double> rows, std::span<const Batch> columns);

}  // namespace cocktail::stats
