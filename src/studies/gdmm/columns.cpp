#include "studies/gdmm/columns.hpp"

#include <algorithm>

#include "studies/gdmm/sizes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "studies/gdmm/columns.cpp"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cocktail::gdmm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<double> kTag;

void softmax_rows(double* values, size_t rows, size_t columns, double* log_totals) {
  for (size_t row = 0; row < rows; row += hn::Lanes(kTag)) {
    const size_t left = rows - row;
    double* const first = values + row;
    auto peak = hn::LoadN(kTag, first, left);
    for (size_t c = 1; c < columns; ++c) peak = hn::Max(peak, hn::LoadN(kTag, first + c * rows, left));
    auto total = hn::Zero(kTag);
    for (size_t c = 0; c < columns; ++c) {
      const auto weight = hn::Exp(kTag, hn::Sub(hn::LoadN(kTag, first + c * rows, left), peak));
      hn::StoreN(weight, kTag, first + c * rows, left);
      total = hn::Add(total, weight);
    }
    const auto scale = hn::Div(hn::Set(kTag, 1), total);
    for (size_t c = 0; c < columns; ++c) {
      hn::StoreN(hn::Mul(hn::LoadN(kTag, first + c * rows, left), scale), kTag, first + c * rows, left);
    }
    hn::StoreN(hn::Add(peak, hn::Log(kTag, total)), kTag, log_totals + row, left);
  }
}

// Scalable vectors cannot form arrays, so the sums for the components have names.
static_assert(kComponents == 4);

void multiply(const double* table, size_t rows, size_t columns, const double* factors, double* product) {
  for (size_t row = 0; row < rows; row += hn::Lanes(kTag)) {
    const size_t left = rows - row;
    auto sum0 = hn::Zero(kTag), sum1 = sum0, sum2 = sum0, sum3 = sum0;
    for (size_t c = 0; c < columns; ++c) {
      const auto value = hn::LoadN(kTag, table + c * rows + row, left);
      sum0 = hn::MulAdd(value, hn::Set(kTag, factors[c]), sum0);
      sum1 = hn::MulAdd(value, hn::Set(kTag, factors[columns + c]), sum1);
      sum2 = hn::MulAdd(value, hn::Set(kTag, factors[2 * columns + c]), sum2);
      sum3 = hn::MulAdd(value, hn::Set(kTag, factors[3 * columns + c]), sum3);
    }
    hn::StoreN(sum0, kTag, product + row, left);
    hn::StoreN(sum1, kTag, product + rows + row, left);
    hn::StoreN(sum2, kTag, product + 2 * rows + row, left);
    hn::StoreN(sum3, kTag, product + 3 * rows + row, left);
  }
}

void multiply_transposed(const double* table, size_t rows, size_t columns, const double* factors,
                         double* product) {
  constexpr size_t kChunk = 512;  // Rows whose factors stay in the first-level cache.
  std::fill_n(product, columns * kComponents, 0);
  for (size_t first = 0; first < rows; first += kChunk) {
    const size_t end = std::min(rows, first + kChunk);
    for (size_t c = 0; c < columns; ++c) {
      auto sum0 = hn::Zero(kTag), sum1 = sum0, sum2 = sum0, sum3 = sum0;
      for (size_t row = first; row < end; row += hn::Lanes(kTag)) {
        const size_t left = rows - row;
        const auto value = hn::LoadN(kTag, table + c * rows + row, left);
        sum0 = hn::MulAdd(value, hn::LoadN(kTag, factors + row, left), sum0);
        sum1 = hn::MulAdd(value, hn::LoadN(kTag, factors + rows + row, left), sum1);
        sum2 = hn::MulAdd(value, hn::LoadN(kTag, factors + 2 * rows + row, left), sum2);
        sum3 = hn::MulAdd(value, hn::LoadN(kTag, factors + 3 * rows + row, left), sum3);
      }
      product[c] += hn::ReduceSum(kTag, sum0);
      product[columns + c] += hn::ReduceSum(kTag, sum1);
      product[2 * columns + c] += hn::ReduceSum(kTag, sum2);
      product[3 * columns + c] += hn::ReduceSum(kTag, sum3);
    }
  }
}

}  // namespace
}  // namespace cocktail::gdmm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cocktail::gdmm {

HWY_EXPORT(softmax_rows);
HWY_EXPORT(multiply);
HWY_EXPORT(multiply_transposed);

std::vector<double> softmax_rows(double* values, size_t rows, size_t columns) {
  std::vector<double> log_totals(rows);
  HWY_DYNAMIC_DISPATCH(softmax_rows)(values, rows, columns, log_totals.data());
  return log_totals;
}

void multiply(const double* table, size_t rows, size_t columns, const double* factors, double* product) {
  HWY_DYNAMIC_DISPATCH(multiply)(table, rows, columns, factors, product);
}

void multiply_transposed(const double* table, size_t rows, size_t columns, const double* factors,
                         double* product) {
  HWY_DYNAMIC_DISPATCH(multiply_transposed)(table, rows, columns, factors, product);
}

}  // namespace cocktail::gdmm
#endif
