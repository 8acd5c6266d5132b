#include "stats/bootstrap.hpp"

#include <algorithm>
#include <cmath>

#include "stats/correlation.hpp"

namespace cocktail::stats {
namespace {

double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - std::floor(position));
}

}  // namespace

std::vector<size_t> resample(const Strata& strata, Random& random) {
  std::vector<size_t> drawn;
  for (const std::vector<size_t>& members : strata) {
    for (size_t i = 0; i < members.size(); ++i) drawn.push_back(members[random.below(members.size())]);
  }
  return drawn;
}

BootstrapInterval percentile_interval(std::vector<double> replicates) {
  std::erase_if(replicates, [](double value) { return std::isnan(value); });
  if (replicates.empty()) return {kUndefined, kUndefined, kUndefined};
  std::ranges::sort(replicates);
  const auto zeros = std::ranges::equal_range(replicates, 0.0);
  const auto rarer = std::min(zeros.end() - replicates.begin(), replicates.end() - zeros.begin());
  const double p = 2 * static_cast<double>(rarer + 1) / static_cast<double>(replicates.size() + 1);
  return {quantile(replicates, 0.025), quantile(replicates, 0.975), std::min(p, 1.0)};
}

}  // namespace cocktail::stats
