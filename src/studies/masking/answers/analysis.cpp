#include "studies/masking/answers/analysis.hpp"

#include "stats/correlation.hpp"

namespace cocktail::masking {

Analysis::Analysis(const Condition& condition, const Overlaps& overlaps, size_t measure, RandomKey key)
    : condition_(condition), key_(key.child(condition.name)) {
  const size_t cells = overlaps.of(measure).size() / overlaps.words;
  predictors_.reserve(cells * condition.words.size());
  for (size_t cell = 0; cell < cells; ++cell) {
    const std::span<const double> row = overlaps.at(measure, cell);
    for (const size_t word : condition.words) predictors_.push_back(row[word]);
  }
}

std::vector<double> Analysis::correlation() const { return stats::pearson(predictors_, condition_.score); }

stats::PermutationTest Analysis::corrected(int64_t permutations) const {
  return {predictors_, condition_.score, condition_.strata, permutations, key_};
}

stats::PermutationTest Analysis::uncorrected(size_t cell, int64_t permutations) const {
  const size_t count = condition_.words.size();
  return {std::span(predictors_).subspan(cell * count, count), condition_.score, stats::one_stratum(count),
          permutations, key_};
}

}  // namespace cocktail::masking
