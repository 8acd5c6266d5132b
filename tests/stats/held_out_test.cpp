#include "stats/held_out.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "stats/correlation.hpp"

namespace cocktail::stats {
namespace {

std::vector<double> normal(size_t count, Random& random) {
  std::vector<double> values(count);
  for (double& value : values) value = random.normal();
  return values;
}

TEST(HeldOut, FindsTheOnePredictorThatMattersAndItsSign) {
  constexpr size_t kCount = 2000;
  Random random(RandomKey(1));
  const std::vector<double> many = normal(50 * kCount, random), few = normal(2 * kCount, random);
  std::vector<double> scores = normal(kCount, random);
  for (size_t i = 0; i < kCount; ++i)
    scores[i] += -2 * many[7 * kCount + i] + few[kCount + i] + 9.0 * (i % 2);
  const Strata strata = group_by(kCount, [](size_t i) { return i % 2; });
  const auto [families, difference, interval] = compare_held_out({many, few}, scores, strata, RandomKey(2));
  EXPECT_NEAR(families[0].correlation,
              -partial_correlation(std::span(many).subspan(7 * kCount), scores, strata), 0.002);
  EXPECT_NEAR(families[0].chosen[7], 1, 1e-9);
  EXPECT_NEAR(families[0].negative, 1, 1e-9);
  EXPECT_NEAR(families[1].chosen[1], 1, 1e-9);
  EXPECT_EQ(families[1].negative, 0);
  EXPECT_LT(interval.low, 1 / std::sqrt(6));  // The correlations are 2 and 1 over that root.
  EXPECT_GT(interval.high, 1 / std::sqrt(6));
  EXPECT_LT(interval.p, 1e-6);
}

/// Centring a pair on its own mean would make the held-out member a mirror of the one in training.
TEST(HeldOut, SearchingNoiseGainsNothingHoweverSmallTheStrata) {
  constexpr size_t kCount = 40, kStudies = 200;
  for (const size_t size : {2, 40}) {
    Random random((RandomKey(size)));
    double mean = 0;
    for (size_t study = 0; study < kStudies; ++study) {
      const auto many = normal(100 * kCount, random), one = normal(kCount, random),
                 scores = normal(kCount, random);
      const Strata strata = group_by(kCount, [&](size_t i) { return i / size; });
      mean +=
          compare_held_out({many, one}, scores, strata, RandomKey(study)).families[0].correlation / kStudies;
    }
    EXPECT_NEAR(mean, 0, 0.05) << size;  // Without holding out, it is 0.4 or more.
  }
}

TEST(HeldOut, EqualFamiliesDoNotDifferAndTooLittleIsUndefined) {
  Random random(RandomKey(1));
  const std::vector<double> values = normal(30, random), scores = normal(30, random), flat(30, 0.1);
  const auto compare = [&](std::span<const double> first, std::span<const double> outcome, size_t count) {
    return compare_held_out({first, values}, outcome, one_stratum(count), RandomKey(1));
  };
  EXPECT_EQ(compare(values, scores, 30).interval.p, 1);
  EXPECT_FALSE(std::isnan(compare(values, scores, 11).interval.p));
  EXPECT_TRUE(std::isnan(compare(values, scores, 10).interval.p));
  EXPECT_TRUE(std::isnan(compare(values, scores, 0).interval.p));
  EXPECT_TRUE(std::isnan(compare(flat, scores, 30).interval.p));
  EXPECT_TRUE(std::isnan(compare(values, flat, 30).interval.p));
}

}  // namespace
}  // namespace cocktail::stats
