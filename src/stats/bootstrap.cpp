#include "stats/bootstrap.hpp"

#include <cmath>
#include <numeric>

#include "stats/correlation.hpp"

namespace cocktail::stats {

std::vector<size_t> resample(const Strata& strata, Random& random) {
  std::vector<size_t> drawn;
  for (const std::vector<size_t>& members : strata) {
    for (size_t i = 0; i < members.size(); ++i) drawn.push_back(members[random.below(members.size())]);
  }
  return drawn;
}

double variance_of(std::vector<double> replicates) {
  std::erase_if(replicates, [](double value) { return std::isnan(value); });
  if (replicates.size() < 2) return kUndefined;
  const auto count = static_cast<double>(replicates.size());
  const double mean = std::accumulate(replicates.begin(), replicates.end(), 0.0) / count;
  double squares = 0;
  for (const double value : replicates) squares += (value - mean) * (value - mean);
  return squares / (count - 1);
}

}  // namespace cocktail::stats
