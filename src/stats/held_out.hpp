#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "stats/strata.hpp"
#include "stats/student.hpp"

namespace cocktail::stats {

/// Fewer observations than this, beyond the first of each stratum, are not compared.
inline constexpr size_t kFewestHeldOut = 10;

/// How well the best of a family of predictors does on observations that had no say in choosing it.
struct HeldOut {
  /// Of its predictions with the scores, within strata.
  double correlation;
  /// For each predictor, the share of splits that chose it.
  std::vector<double> chosen;
  /// The share of splits in which the chosen one fell as the scores rose.
  double negative;
};

struct HeldOutComparison {
  std::array<HeldOut, 2> families;
  /// The first family's correlation minus the second's.
  double difference;
  Interval interval;
};

/// Cross-validation in five folds, averaged over twenty ways of dealing them. Four folds choose each family's
/// predictor with the largest |r| within strata, and give its sign, its scale and the strata's means. It then
/// predicts the fifth. Each family is (predictors, scores.size()); only the strata's members are read, of
/// which each must have two or more. What cannot be computed is NaN.
HeldOutComparison compare_held_out(const std::array<std::span<const double>, 2>& families,
                                   std::span<const double> scores, const Strata& strata, RandomKey key);

}  // namespace cocktail::stats
