#include "studies/attention/training/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cocktail::attention {
namespace {

/// The rate over its peak, after this part of the steps.
double relative_rate(Schedule schedule, double part) {
  constexpr double kFirst = 1.0 / 25;
  const auto ease = [](double x) { return (1 - std::cos(std::numbers::pi * x)) / 2; };
  if (schedule == Schedule::kConstant) return 1;
  const double rising = schedule == Schedule::kOneCycle ? 0.1 : 0.02;
  if (part < rising) return std::lerp(kFirst, 1, ease(part / rising));
  constexpr double kFalling = 0.7;
  return schedule == Schedule::kOneCycle ? ease((1 - part) / (1 - rising))
                                         : std::min(1.0, (1 - part) / kFalling);
}

}  // namespace

std::vector<double> learning_rates(Schedule schedule, int64_t steps, double peak) {
  std::vector<double> rates(steps, peak);
  for (int64_t step = 0; step < steps; ++step)
    rates[step] *= relative_rate(schedule, static_cast<double>(step) / static_cast<double>(steps));
  return rates;
}

}  // namespace cocktail::attention
