#include "studies/masking/answers/analysis.hpp"

#include "stats/correlation.hpp"

namespace cocktail::masking {

Analysis analyse(const Condition& condition, const Overlaps& overlaps, size_t measure,
                 const Settings& settings, RandomKey key) {
  const size_t count = condition.words.size();
  std::vector<double> predictors;
  predictors.reserve(settings.grid.size() * count);
  for (size_t cell = 0; cell < settings.grid.size(); ++cell) {
    const std::span<const double> row = overlaps.at(measure, cell);
    for (const size_t word : condition.words) predictors.push_back(row[word]);
  }
  const std::vector<double> correlation = stats::pearson(predictors, condition.score);
  const SearchPath path = search(settings.grid, correlation, settings.start);
  const auto searched = std::span(predictors).subspan(path.back() * count, count);
  key = key.child(condition.name);
  return {correlation,
          path,
          {predictors, condition.score, condition.strata, settings.permutations, key},
          {searched, condition.score, stats::one_stratum(count), settings.permutations, key}};
}

}  // namespace cocktail::masking
