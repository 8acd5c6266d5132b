#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "stats/strata.hpp"

namespace cocktail::stats {

/// What some shuffles gave. Ties within 1e-12 count as reaching the observed value.
struct Tally {
  /// Each shuffle's lowest r over the predictors.
  std::vector<double> minima;
  /// For each predictor, the shuffles whose lowest r reached down to its observed r.
  std::vector<int64_t> as_low;
  /// The shuffles whose largest |r| reached the largest observed.
  int64_t as_large = 0;

  /// Appends the shuffles that follow these.
  void add(const Tally& later);
};

/// The number of ways to shuffle within strata; infinite if a double cannot hold it.
double count_permutations(const Strata& strata);

/// Tests the correlation of scores with many predictors at once, correcting for the choice among them by
/// comparing with each shuffle's extreme. Scores are centred and shuffled within strata. If there are no more
/// permutations than were asked for, each is used once and p is exact.
class PermutationTest {
 public:
  /// `predictors` is (predictors, scores.size()). Observations that are in no stratum are left out.
  PermutationTest(std::span<const double> predictors, std::span<const double> scores, const Strata& strata,
                  int64_t shuffles, RandomKey key);

  /// Each predictor's r within strata; NaN where it is undefined.
  const std::vector<double>& observed() const { return observed_; }
  /// The first predictor with the lowest r, if any is defined.
  std::optional<size_t> lowest() const;
  /// How many shuffles the test has: 0 if no r is defined.
  int64_t shuffles() const { return shuffles_; }

  /// Those of shuffles [first, first + count) that the test has. Each depends on its index alone.
  Tally run(int64_t first, int64_t count) const;

  /// From the tally of all shuffles: each predictor's lower-tail p, that of the lowest, and the two-sided p.
  std::vector<double> adjusted_p(const Tally& tally) const;
  double lower_p(const Tally& tally) const;
  double two_sided_p(const Tally& tally) const;

 private:
  void shuffle(int64_t index, std::span<double> scores) const;
  std::vector<int64_t> count_as_low(std::span<const double> minima) const;
  double p_of(int64_t count) const;

  RandomKey key_;
  std::vector<size_t> stratum_sizes_;
  std::vector<double> scores_;
  /// The defined predictors, standardised.
  std::vector<double> rows_;
  std::vector<double> observed_;
  /// The defined predictors by rising r.
  std::vector<size_t> ranking_;
  int64_t shuffles_ = 0;
  bool exact_ = false;
};

}  // namespace cocktail::stats
