#pragma once

#include <span>
#include <vector>

#include "stats/permutation.hpp"
#include "studies/masking/answers/conditions.hpp"

namespace cocktail::masking {

/// The overlaps (measure, cell, word) of all of a study's words.
struct Overlaps {
  std::vector<double> values;
  size_t words;

  /// (cell, word).
  std::span<const double> of(size_t measure) const {
    return std::span(values).subspan(measure * values.size() / 2, values.size() / 2);
  }
  std::span<const double> at(size_t measure, size_t cell) const {
    return of(measure).subspan(cell * words, words);
  }
};

/// How one measure of overlap relates to one condition's scores. The condition must outlive it.
class Analysis {
 public:
  Analysis(const Condition& condition, const Overlaps& overlaps, size_t measure, RandomKey key);

  const Condition& condition() const { return condition_; }
  /// (cell, word), for the condition's words.
  std::span<const double> overlaps() const { return predictors_; }
  /// Pearson's r in each cell.
  std::vector<double> correlation() const;
  /// Over all cells, within strata.
  stats::PermutationTest corrected(int64_t permutations) const;
  /// At the cell that the search ends in, as if it had been chosen beforehand.
  stats::PermutationTest uncorrected(size_t cell, int64_t permutations) const;

 private:
  const Condition& condition_;
  RandomKey key_;
  std::vector<double> predictors_;
};

}  // namespace cocktail::masking
