#include "stats/extremes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/extremes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cocktail::stats::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, kBatch / 3>;
using Vector = hn::Vec<Tag>;

HWY_INLINE void add_scaled(double factor, Vector x0, Vector x1, Vector x2, Vector& s0, Vector& s1,
                           Vector& s2) {
  const Vector scale = hn::Set(Tag(), factor);
  s0 = hn::MulAdd(scale, x0, s0);
  s1 = hn::MulAdd(scale, x1, s1);
  s2 = hn::MulAdd(scale, x2, s2);
}

HWY_INLINE void widen(Vector a, Vector b, Vector c, Vector d, Extremes& extremes, size_t column) {
  double* lowest = &extremes.lowest[column];
  double* highest = &extremes.highest[column];
  hn::Store(hn::Min(hn::Min(hn::Min(a, b), hn::Min(c, d)), hn::Load(Tag(), lowest)), Tag(), lowest);
  hn::Store(hn::Max(hn::Max(hn::Max(a, b), hn::Max(c, d)), hn::Load(Tag(), highest)), Tag(), highest);
}

/// Works in tiles of four rows by three vectors, which fill sixteen registers.
void find_extremes(std::span<const double> rows, std::span<const Batch> columns, Extremes& extremes) {
  const Tag tag;
  const size_t lanes = hn::Lanes(tag);
  const size_t n = columns.size();
  for (size_t column = 0; column < kBatch; column += 3 * lanes) {
    for (const double* row = rows.data(); row < rows.data() + rows.size(); row += kRowMultiple * n) {
      Vector a0 = hn::Zero(tag), a1 = a0, a2 = a0, b0 = a0, b1 = a0, b2 = a0;
      Vector c0 = a0, c1 = a0, c2 = a0, d0 = a0, d1 = a0, d2 = a0;
      for (size_t i = 0; i < n; ++i) {
        const double* x = &columns[i][column];
        const Vector x0 = hn::Load(tag, x), x1 = hn::Load(tag, x + lanes), x2 = hn::Load(tag, x + 2 * lanes);
        add_scaled(row[i], x0, x1, x2, a0, a1, a2);
        add_scaled(row[n + i], x0, x1, x2, b0, b1, b2);
        add_scaled(row[2 * n + i], x0, x1, x2, c0, c1, c2);
        add_scaled(row[3 * n + i], x0, x1, x2, d0, d1, d2);
      }
      widen(a0, b0, c0, d0, extremes, column);
      widen(a1, b1, c1, d1, extremes, column + lanes);
      widen(a2, b2, c2, d2, extremes, column + 2 * lanes);
    }
  }
}

}  // namespace cocktail::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <limits>

namespace cocktail::stats {

HWY_EXPORT(find_extremes);

Extremes product_extremes(std::span<const double> rows, std::span<const Batch> columns) {
  Extremes extremes{};
  extremes.lowest.fill(std::numeric_limits<double>::infinity());
  extremes.highest.fill(-std::numeric_limits<double>::infinity());
  HWY_DYNAMIC_DISPATCH(find_extremes)(rows, columns, extremes);
  return extremes;
}

}  // namespace cocktail::stats
#endif
