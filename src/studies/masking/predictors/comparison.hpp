#pragma once

#include "stats/held_out.hpp"
#include "studies/masking/answers/analysis.hpp"
#include "studies/masking/answers/rows.hpp"

/// How the predictors relate to one condition's scores. `predictors` is (predictor, word), for all of the
/// study's words.
namespace cocktail::masking {

/// Adds predictor_correlation and its kin, each from the words for which that predictor has a value.
void label_predictor_tests(const Condition& condition, std::span<const double> predictors,
                           int64_t permutations, RandomKey key, Rows rows);

/// Compares the grid's best cell with the best predictor, on words that had no say in either choice.
struct Rivalry {
  stats::HeldOutComparison comparison;
  /// Those that have a value for every predictor that took part, and are not alone in their stratum.
  size_t words;
};
Rivalry compare_with_rivals(const Analysis& analysis, std::span<const double> predictors, RandomKey key);

/// Adds held_out_difference and its kin.
void label_rivalry(const Rivalry& rivalry, const Rows& rows);

}  // namespace cocktail::masking
