#include "stats/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cocktail::stats {

std::vector<double> standardise(std::span<const double> values, const Strata& strata) {
  constexpr double kConstantNorm = 1e-12;
  std::vector<double> result;
  result.reserve(values.size());
  for (const std::vector<size_t>& members : strata) {
    // Measured from one of their own, equal values centre to exactly 0 however large or many they are.
    const double origin = values[members[0]];
    double sum = 0;
    for (const size_t member : members) sum += values[member] - origin;
    const double mean = sum / static_cast<double>(members.size());
    for (const size_t member : members) result.push_back(values[member] - origin - mean);
  }
  const double norm = std::sqrt(std::inner_product(result.begin(), result.end(), result.begin(), 0.0));
  if (norm <= kConstantNorm) return {};
  for (double& value : result) value /= norm;
  return result;
}

double correlation_of(std::span<const double> x, std::span<const double> y) {
  if (x.empty() || y.empty()) return kUndefined;
  return std::clamp(std::inner_product(x.begin(), x.end(), y.begin(), 0.0), -1.0, 1.0);
}

double partial_correlation(std::span<const double> x, std::span<const double> y, const Strata& strata) {
  return correlation_of(standardise(x, strata), standardise(y, strata));
}

std::vector<double> pearson(std::span<const double> predictors, std::span<const double> scores) {
  const Strata all = one_stratum(scores.size());
  const std::vector<double> y = standardise(scores, all);
  std::vector<double> r;
  for (size_t start = 0; start < predictors.size(); start += scores.size()) {
    r.push_back(correlation_of(standardise(predictors.subspan(start, scores.size()), all), y));
  }
  return r;
}

std::pair<double, double> fisher_interval(double r, const Strata& strata) {
  constexpr double kZ = 1.959963984540054;
  const double freedom = static_cast<double>(count_members(strata) - strata.size()) - 2;
  if (freedom < 1) return {kUndefined, kUndefined};
  const double reach = kZ / std::sqrt(freedom);
  return {std::tanh(std::atanh(r) - reach), std::tanh(std::atanh(r) + reach)};
}

}  // namespace cocktail::stats
