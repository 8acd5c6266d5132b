#include "stats/permutation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "stats/correlation.hpp"
#include "stats/extremes.hpp"

namespace cocktail::stats {
namespace {

constexpr double kTie = 1e-12;

}  // namespace

void Tally::add(const Tally& later) {
  minima.insert(minima.end(), later.minima.begin(), later.minima.end());
  as_low.resize(later.as_low.size());
  std::ranges::transform(as_low, later.as_low, as_low.begin(), std::plus());
  as_large += later.as_large;
}

double count_permutations(const Strata& strata) {
  double count = 1;
  for (const std::vector<size_t>& members : strata) {
    for (size_t i = 2; i <= members.size(); ++i) count *= static_cast<double>(i);
  }
  return count;
}

PermutationTest::PermutationTest(std::span<const double> predictors, std::span<const double> scores,
                                 const Strata& strata, int64_t shuffles, RandomKey key)
    : key_(key), scores_(standardise(scores, strata)) {
  const size_t n = scores.size();
  for (const std::vector<size_t>& members : strata) stratum_sizes_.push_back(members.size());
  rows_.reserve(predictors.size() + kRowMultiple * n);
  for (size_t start = 0; start < predictors.size(); start += n) {
    const std::vector<double> row = standardise(predictors.subspan(start, n), strata);
    observed_.push_back(correlation_of(row, scores_));
    if (std::isnan(observed_.back())) continue;
    ranking_.push_back(observed_.size() - 1);
    rows_.insert(rows_.end(), row.begin(), row.end());
  }
  if (ranking_.empty()) return;
  std::ranges::stable_sort(ranking_, {}, [&](size_t predictor) { return observed_[predictor]; });
  // Repeating a row changes no extreme.
  while (rows_.size() % (kRowMultiple * scores_.size()) != 0)
    rows_.push_back(rows_[rows_.size() - scores_.size()]);
  const double permutations = count_permutations(strata);
  exact_ = permutations <= static_cast<double>(shuffles);
  shuffles_ = exact_ ? static_cast<int64_t>(permutations) : shuffles;
}

std::optional<size_t> PermutationTest::lowest() const {
  return ranking_.empty() ? std::nullopt : std::optional(ranking_.front());
}

void PermutationTest::shuffle(int64_t index, std::span<double> scores) const {
  Random random(RandomKey(key_.value() + index));
  for (const size_t size : stratum_sizes_) {
    if (exact_) {
      // The digits of the index, in a base that falls by one each time, are the choices of a shuffle.
      for (auto i = static_cast<int64_t>(size); i > 1; index /= i--)
        std::swap(scores[i - 1], scores[index % i]);
    } else {
      random.shuffle(scores.first(size));
    }
    scores = scores.subspan(size);
  }
}

Tally PermutationTest::run(int64_t first, int64_t count) const {
  const int64_t end = std::min(first + count, shuffles_);
  if (first >= end) return {.as_low = std::vector<int64_t>(observed_.size())};
  const double largest = std::max(-observed_[ranking_.front()], observed_[ranking_.back()]);
  Tally tally;
  tally.minima.reserve(end - first);
  std::vector<double> scores;
  std::vector<Batch> columns(scores_.size());
  for (int64_t start = first; start < end; start += kBatch) {
    const int64_t width = std::min<int64_t>(kBatch, end - start);
    for (int64_t column = 0; column < width; ++column) {
      scores = scores_;
      shuffle(start + column, scores);
      for (size_t i = 0; i < scores.size(); ++i) columns[i][column] = scores[i];
    }
    const auto [lowest, highest] = product_extremes(rows_, columns);
    for (int64_t column = 0; column < width; ++column) {
      tally.minima.push_back(lowest[column]);
      tally.as_large += std::max(-lowest[column], highest[column]) >= largest - kTie ? 1 : 0;
    }
  }
  tally.as_low = count_as_low(tally.minima);
  return tally;
}

std::vector<int64_t> PermutationTest::count_as_low(std::span<const double> minima) const {
  std::vector<double> limits(std::bit_ceil(ranking_.size() + 1), std::numeric_limits<double>::infinity());
  std::ranges::transform(ranking_, limits.begin(),
                         [&](size_t predictor) { return observed_[predictor] + kTie; });
  std::vector<int64_t> first_reached(limits.size());
  for (const double minimum : minima) {
    size_t rank = 0;  // A binary search without branches, which random values would defeat.
    for (size_t step = limits.size() / 2; step > 0; step /= 2) {
      rank += step * static_cast<size_t>(limits[rank + step - 1] < minimum);
    }
    ++first_reached[rank];
  }
  std::vector<int64_t> counts(observed_.size());
  int64_t reached = 0;
  for (size_t rank = 0; rank < ranking_.size(); ++rank)
    counts[ranking_[rank]] = reached += first_reached[rank];
  return counts;
}

double PermutationTest::p_of(int64_t count) const {
  const int64_t itself = exact_ ? 0 : 1;  // A sample of shuffles is joined by the observed order.
  return static_cast<double>(count + itself) / static_cast<double>(shuffles_ + itself);
}

std::vector<double> PermutationTest::adjusted_p(const Tally& tally) const {
  std::vector<double> p(observed_.size(), kUndefined);
  for (const size_t predictor : ranking_) p[predictor] = p_of(tally.as_low[predictor]);
  return p;
}

double PermutationTest::lower_p(const Tally& tally) const {
  return ranking_.empty() ? kUndefined : p_of(tally.as_low[ranking_.front()]);
}

double PermutationTest::two_sided_p(const Tally& tally) const {
  return ranking_.empty() ? kUndefined : p_of(tally.as_large);
}

}  // namespace cocktail::stats
