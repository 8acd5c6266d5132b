#include "stats/permutation.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/bootstrap.hpp"
#include "stats/correlation.hpp"
#include "studies/masking/grid.hpp"

namespace cocktail::stats {
namespace {

using testing::NanSensitiveDoubleNear;
using testing::Pointwise;

const masking::Grid kGrid = {{8, 16}, {10, 20}, {-6, -4, -2}};
const std::vector<double> kScores = {14.0, 9.0, 11.0, 4.0, 12.0, 8.0, 10.5, 6.0};
const Strata kHalves = {{0, 1, 2, 3}, {4, 5, 6, 7}};
/// (cell, word).
const std::vector<double> kOverlaps = {
    0.65, 0.67, 0.57, 0.88, 0.58, 0.46, 0.62, 0.87,  //
    0.40, 0.43, 0.32, 0.57, 0.50, 0.56, 0.77, 0.71,  //
    0.59, 0.37, 0.72, 0.82, 0.57, 0.62, 0.38, 0.52,  //
    0.28, 0.84, 0.42, 0.66, 0.39, 0.78, 0.41, 0.79,  //
    0.54, 0.45, 0.82, 0.50, 0.10, 0.66, 0.52, 0.63,  //
    0.42, 0.31, 0.45, 0.49, 0.45, 0.65, 0.51, 0.41,  //
    0.50, 0.47, 0.73, 0.62, 0.75, 0.41, 0.30, 0.50,  //
    0.42, 0.58, 0.49, 0.70, 0.18, 0.53, 0.44, 0.50,  //
    0.28, 0.65, 0.39, 0.88, 0.27, 0.48, 0.27, 0.72,  //
    0.42, 0.63, 0.21, 0.94, 0.54, 0.60, 0.35, 0.61,  //
    0.26, 0.64, 0.61, 0.66, 0.49, 0.52, 0.27, 0.61,  //
    0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00,  //
};

/// From a full enumeration in NumPy.
struct Golden {
  std::vector<double> r;
  double permutations;
  size_t search_cell, minimum_cell;
  int lower_at_search, two_sided_at_search, corrected_at_search, corrected_at_minimum;
};

void expect_golden(const Strata& strata, const Golden& golden) {
  const PermutationTest all(kOverlaps, kScores, strata, 50'000, RandomKey(1));
  EXPECT_THAT(all.observed(), Pointwise(NanSensitiveDoubleNear(1e-9), golden.r));
  EXPECT_EQ(all.shuffles(), golden.permutations);
  EXPECT_EQ(all.lowest(), golden.minimum_cell);
  EXPECT_EQ(search(kGrid, all.observed(), kGrid.nearest({8, 10, -4})).back(), golden.search_cell);
  const Tally tally = all.run(0, 50'000);
  EXPECT_EQ(all.lower_p(tally), golden.corrected_at_minimum / golden.permutations);
  EXPECT_EQ(all.adjusted_p(tally)[golden.search_cell], golden.corrected_at_search / golden.permutations);
  EXPECT_TRUE(std::isnan(all.adjusted_p(tally).back()));

  const auto searched = std::span(kOverlaps).subspan(8 * golden.search_cell, 8);
  const PermutationTest one(searched, kScores, strata, 50'000, RandomKey(1));
  EXPECT_EQ(one.lower_p(one.run(0, 50'000)), golden.lower_at_search / golden.permutations);
  EXPECT_EQ(one.two_sided_p(one.run(0, 50'000)), golden.two_sided_at_search / golden.permutations);
}

TEST(PermutationTest, UnstratifiedCountsAreGolden) {
  expect_golden(one_stratum(8), {.r = {-0.620822355656, -0.450560601965, -0.296694220847, -0.767912097206,
                                       -0.199614808869, -0.165688535793, 0.0880885857207, -0.717436013669,
                                       -0.9147937786, -0.761479318415, -0.689419200487, kUndefined},
                                 .permutations = 40320,
                                 .search_cell = 3,
                                 .minimum_cell = 8,
                                 .lower_at_search = 606,
                                 .two_sided_at_search = 1192,
                                 .corrected_at_search = 5106,
                                 .corrected_at_minimum = 378});
}

TEST(PermutationTest, StratifiedCountsAreGoldenOnEveryInstructionSet) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_golden(kHalves, {.r = {-0.651507407001, -0.582812870994, -0.341422567593, -0.767111074216,
                                  -0.223288799178, -0.155554075339, 0.0727677654951, -0.854526946043,
                                  -0.966851589339, -0.768107445786, -0.725114617192, kUndefined},
                            .permutations = 576,
                            .search_cell = 9,
                            .minimum_cell = 8,
                            .lower_at_search = 26,
                            .two_sided_at_search = 46,
                            .corrected_at_search = 96,
                            .corrected_at_minimum = 2});
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(PermutationTest, TiesMatchAnEnumerationInWholeNumbers) {
  const std::vector<double> x = {0.1, 0.1, 0.3, 0.3, 0.2, 0.7, 0.2};
  const std::vector<double> y = {3, 1, 1, 2, 3, 1, 2};
  std::vector<size_t> order(7);
  std::iota(order.begin(), order.end(), 0);
  const auto product = [&] {
    long sum = 0;
    for (size_t i = 0; i < 7; ++i) sum += std::lround(10 * x[i] * y[order[i]]);
    return sum;
  };
  const long observed = product();
  int count = 1;
  while (std::ranges::next_permutation(order).found) count += product() <= observed ? 1 : 0;
  const PermutationTest test(x, y, one_stratum(7), 5040, RandomKey(1));
  EXPECT_EQ(test.lower_p(test.run(0, 5040)), count / 5040.0);
}

TEST(PermutationTest, SamplingApproachesTheEnumeration) {
  const PermutationTest test(kOverlaps, kScores, one_stratum(8), 40'000, RandomKey(1));
  EXPECT_NEAR(test.adjusted_p(test.run(0, 40'000))[3], 5106 / 40320.0, 0.006);
}

TEST(PermutationTest, ASampledPIsNeverZero) {
  std::vector<double> rising(20);
  std::iota(rising.begin(), rising.end(), 0);
  const PermutationTest test(rising, std::vector(rising.rbegin(), rising.rend()), one_stratum(20), 999,
                             RandomKey(1));
  EXPECT_EQ(test.lower_p(test.run(0, 999)), 0.001);
  EXPECT_EQ(test.two_sided_p(test.run(0, 999)), 0.001);
}

TEST(PermutationTest, AShuffleDependsOnItsIndexAlone) {
  const PermutationTest test(kOverlaps, kScores, kHalves, 500, RandomKey(1));
  Tally parts = test.run(0, 7);
  parts.add(test.run(7, 300));
  parts.add(test.run(307, 1000));
  parts.add(test.run(1307, 1000));
  const Tally whole = test.run(0, 500);
  EXPECT_EQ(parts.minima, whole.minima);
  EXPECT_EQ(parts.as_low, whole.as_low);
  EXPECT_EQ(parts.as_large, whole.as_large);
}

TEST(PermutationTest, ConstantValuesGiveNaN) {
  EXPECT_TRUE(std::isnan(pearson(std::vector(8, 0.1), kScores)[0]));
  EXPECT_TRUE(std::isnan(pearson(kScores, std::vector(8, 1e7 / 3))[0]));
  const PermutationTest test(std::vector<double>{1, 1, 1, 1, 2, 2, 2, 2}, kScores, kHalves, 100,
                             RandomKey(1));
  EXPECT_TRUE(std::isnan(test.lower_p(test.run(0, 100))));
  EXPECT_FALSE(test.lowest());
}

TEST(Search, SkipsUndefinedCellsAndTakesTheLowestOnTies) {
  const double nan = kUndefined;
  const std::vector<double> r = {nan, 0.2, 0.2, 0, nan, -1, 0, 0.1, 0, 0, 0, 0};
  EXPECT_EQ(search(kGrid, r, 2), (masking::SearchPath{2, 1, 1, 7}));
  EXPECT_EQ(search(kGrid, std::vector(12, nan), 4), (masking::SearchPath{4, 4, 4, 4}));
  EXPECT_EQ(kGrid.nearest({32, 15, -5}), 6);
}

TEST(Bootstrap, VarianceLeavesOutUndefinedReplicates) {
  EXPECT_DOUBLE_EQ(variance_of({1, kUndefined, 2, 6}), 7);
  EXPECT_TRUE(std::isnan(variance_of({1, kUndefined})));
}

}  // namespace
}  // namespace cocktail::stats
