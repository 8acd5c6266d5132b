#pragma once

#include <cstdint>

namespace cocktail::stats {

struct Interval {
  /// The 95% interval.
  double low;
  double high;
  /// Two-sided, for a true value of 0. It is under 0.05 exactly when the interval leaves out 0.
  double p;
};

/// Student's t interval about an estimate. All is NaN without a degree of freedom, or if an argument is NaN.
Interval student_interval(double estimate, double standard_error, int64_t degrees_of_freedom);

}  // namespace cocktail::stats
