#include "studies/attention/training/schedule.hpp"

#include <gtest/gtest.h>

#include <map>

namespace cocktail::attention {
namespace {

TEST(LearningRates, FollowTheirSchedule) {
  const auto expect_rates = [](Schedule schedule, const std::map<size_t, double>& expected) {
    const std::vector<double> rates = learning_rates(schedule, 100, 2);
    ASSERT_EQ(rates.size(), 100);
    for (const auto& [step, rate] : expected) EXPECT_NEAR(rates[step], rate, 1e-12) << step;
  };
  expect_rates(Schedule::kConstant, {{0, 2}, {99, 2}});
  expect_rates(Schedule::kOneCycle, {{0, 0.08}, {5, 1.04}, {10, 2}, {55, 1}, {70, 0.5}});
  expect_rates(Schedule::kTrapezoid, {{0, 0.08}, {1, 1.04}, {2, 2}, {30, 2}, {65, 1}, {93, 0.2}});
}

}  // namespace
}  // namespace cocktail::attention
