#pragma once

#include <vector>

#include "core/random.hpp"
#include "stats/strata.hpp"

namespace cocktail::stats {

/// Draws as many members from each stratum as it has, with replacement.
std::vector<size_t> resample(const Strata& strata, Random& random);

/// The sample variance of the replicates that are not NaN; NaN if there are fewer than two.
double variance_of(std::vector<double> replicates);

}  // namespace cocktail::stats
