#pragma once

#include <vector>

#include "core/random.hpp"
#include "stats/strata.hpp"

namespace cocktail::stats {

/// Draws as many members from each stratum as it has, with replacement.
std::vector<size_t> resample(const Strata& strata, Random& random);

struct BootstrapInterval {
  /// The 2.5th and 97.5th percentiles.
  double low;
  double high;
  /// Two-sided, for a true value of 0: twice the share of replicates on the rarer side. Never 0.
  double p;
};

/// Leaves out replicates that are NaN. All is NaN if none remains.
BootstrapInterval percentile_interval(std::vector<double> replicates);

}  // namespace cocktail::stats
