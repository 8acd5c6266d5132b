#pragma once

#include <array>

#include "stats/student.hpp"
#include "studies/masking/answers/analysis.hpp"

namespace cocktail::masking {

/// The correlation within strata in one kind of listening minus that in another.
struct Contrast {
  double difference;
  stats::Interval interval;
};

/// `overlap` has one value for each word. The interval is Student's, from the sum of two bootstrap variances.
/// One draws listeners among those who had the same conditions and stimuli, and the other words within
/// stories, or trials within strata. Both conditions get the same draw, so what they share stays paired.
Contrast contrast(const std::array<std::string, 2>& listenings, Words words, Sheets sheets,
                  std::span<const double> overlap, const StrataSettings& strata, int64_t resamples,
                  RandomKey key);

}  // namespace cocktail::masking
