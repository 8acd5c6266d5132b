#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cocktail::attention {

enum class Schedule { kConstant, kOneCycle, kTrapezoid };
inline const std::vector<std::string> kScheduleNames = {"constant", "one_cycle", "trapezoid"};

/// One for each step. docs/attention.md describes the schedules.
std::vector<double> learning_rates(Schedule schedule, int64_t steps, double peak);

}  // namespace cocktail::attention
