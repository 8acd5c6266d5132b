#include "stats/student.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "stats/correlation.hpp"

namespace cocktail::stats {
namespace {

/// The chance that |T| is under t, where `angle` is atan(t / sqrt(freedom)). For whole degrees of freedom
/// this is a finite series in powers of cos(angle), which are all odd or all even.
double central_mass(double angle, int64_t freedom) {
  const bool odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double term = odd ? cosine : 1;
  double sum = 0;
  for (int64_t power = freedom % 2; power < freedom - 1; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  sum *= std::sin(angle);
  return odd ? 2 / std::numbers::pi * (angle + sum) : sum;
}

/// The |t| that 5% exceed, by bisection.
double critical_t(int64_t freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  while (high - low > 1e-14) {
    const double middle = (low + high) / 2;
    (central_mass(middle, freedom) < 0.95 ? low : high) = middle;
  }
  return std::sqrt(freedom) * std::tan(low);
}

}  // namespace

Interval student_interval(double estimate, double standard_error, int64_t degrees_of_freedom) {
  if (degrees_of_freedom < 1 || std::isnan(estimate + standard_error))
    return {kUndefined, kUndefined, kUndefined};
  const double reach = critical_t(degrees_of_freedom) * standard_error;
  const double angle = std::atan2(std::abs(estimate), standard_error * std::sqrt(degrees_of_freedom));
  constexpr double kRounding = 1e-15;
  return {estimate - reach, estimate + reach,
          std::max(1 - central_mass(angle, degrees_of_freedom), kRounding)};
}

}  // namespace cocktail::stats
