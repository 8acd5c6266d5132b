#include "studies/masking/predictors/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "stats/correlation.hpp"
#include "studies/masking/predictors/predictors.hpp"

namespace cocktail::masking {
namespace {

/// A predictor that is chosen beforehand needs no more.
constexpr int64_t kMostShuffles = 100'000;
/// A predictor that has a value for a smaller share of the words stays out of the comparison, which would
/// otherwise lose the rest.
constexpr double kLeastDefined = 0.75;

/// One predictor's values for the condition's words.
std::vector<double> values_for(const Condition& condition, std::span<const double> predictors,
                               size_t predictor) {
  const size_t words = predictors.size() / kPredictors.size();
  std::vector<double> values;
  values.reserve(condition.words.size());
  for (const size_t word : condition.words) values.push_back(predictors[predictor * words + word]);
  return values;
}

}  // namespace

void label_predictor_tests(const Condition& condition, std::span<const double> predictors,
                           int64_t permutations, RandomKey key, Rows rows) {
  rows.leading.push_back({"predictor", kPredictors.size()});
  for (size_t predictor = 0; predictor < kPredictors.size(); ++predictor) {
    const std::vector<double> values = values_for(condition, predictors, predictor);
    const auto undefined = [&](size_t position) { return std::isnan(values[position]); };
    const stats::Strata pooled = stats::without(stats::one_stratum(values.size()), undefined);
    const stats::Strata strata = stats::without(condition.strata, undefined);
    const stats::PermutationTest test(values, condition.score, strata, std::min(permutations, kMostShuffles),
                                      key.child(condition.name));
    const auto [low, high] = stats::fisher_interval(test.observed()[0], strata);
    rows.add("predictor_words", {static_cast<double>(stats::count_members(strata))});
    rows.add("predictor_correlation", {stats::partial_correlation(values, condition.score, pooled)});
    rows.add("predictor_partial_correlation", test.observed());
    rows.add("predictor_low", {low});
    rows.add("predictor_high", {high});
    rows.add("predictor_p", {test.two_sided_p(test.run(0, test.shuffles()))});
  }
}

Rivalry compare_with_rivals(const Analysis& analysis, std::span<const double> predictors, RandomKey key) {
  const Condition& condition = analysis.condition();
  std::vector<double> rivals;
  stats::Strata strata = condition.strata;
  for (size_t predictor = 0; predictor < kPredictors.size(); ++predictor) {
    std::vector<double> values = values_for(condition, predictors, predictor);
    const auto defined = std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
    // What is constant is never chosen.
    if (static_cast<double>(defined) < kLeastDefined * static_cast<double>(values.size()))
      std::ranges::fill(values, 0);
    strata = stats::without(std::move(strata), [&](size_t position) { return std::isnan(values[position]); });
    rivals.insert(rivals.end(), values.begin(), values.end());
  }
  std::erase_if(strata, [](const std::vector<size_t>& members) { return members.size() < 2; });
  return {stats::compare_held_out({analysis.overlaps(), rivals}, condition.score, strata,
                                  key.child(condition.name)),
          stats::count_members(strata)};
}

void label_rivalry(const Rivalry& rivalry, const Rows& rows) {
  const auto& [families, difference, interval] = rivalry.comparison;
  const auto& [overlap, rival] = families;
  rows.add("held_out_words", {static_cast<double>(rivalry.words)});
  rows.add("held_out_overlap", {overlap.correlation});
  rows.add("held_out_negative", {overlap.negative});
  rows.add("held_out_rival", {rival.correlation});
  rows.add("held_out_choice", rival.chosen, {{"predictor", rival.chosen.size()}});
  rows.add("held_out_difference", {difference});
  rows.add("held_out_low", {interval.low});
  rows.add("held_out_high", {interval.high});
  rows.add("held_out_p", {interval.p});
}

}  // namespace cocktail::masking
