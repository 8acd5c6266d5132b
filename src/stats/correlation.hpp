#pragma once

#include <limits>
#include <span>
#include <vector>

#include "stats/strata.hpp"

namespace cocktail::stats {

inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

/// The values stratum by stratum, centred within each and scaled to a norm of 1 in all, so that a dot product
/// is a (partial) correlation. Empty if they are constant within strata: a centred norm of 1e-12 or less.
std::vector<double> standardise(std::span<const double> values, const Strata& strata);

/// The correlation of two standardised vectors; NaN if either is empty.
double correlation_of(std::span<const double> x, std::span<const double> y);

/// The correlation of x and y within strata, whose members may repeat; NaN where one is constant.
double partial_correlation(std::span<const double> x, std::span<const double> y, const Strata& strata);

/// Pearson's r of each row of `predictors` (rows, scores.size()) with the scores; NaN where one is constant.
std::vector<double> pearson(std::span<const double> predictors, std::span<const double> scores);

/// The ends of Fisher's 95% interval for an r within strata; NaN without a degree of freedom.
std::pair<double, double> fisher_interval(double r, const Strata& strata);

}  // namespace cocktail::stats
