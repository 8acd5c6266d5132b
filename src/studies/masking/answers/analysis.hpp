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

/// How one measure of overlap relates to one condition's scores.
struct Analysis {
  /// Pearson's r in each cell.
  std::vector<double> correlation;
  SearchPath path;
  /// Over all cells, within strata.
  stats::PermutationTest corrected;
  /// At the cell that the search ends in, as if it had been chosen beforehand.
  stats::PermutationTest uncorrected;
};

Analysis analyse(const Condition& condition, const Overlaps& overlaps, size_t measure,
                 const Settings& settings, RandomKey key);

}  // namespace cocktail::masking
