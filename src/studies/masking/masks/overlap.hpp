#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "studies/masking/masks/cochleagram.hpp"

namespace cocktail::masking {

/// A unit's energy over the noise's. Its mask is 1 where this exceeds 10^(LC/10).
inline float energy_ratio(float story, float noise) {
  return story / std::max(noise, std::numeric_limits<float>::min());
}

/// Rising local criteria.
class Criteria {
 public:
  explicit Criteria(std::span<const double> lc_db);

  size_t size() const { return thresholds_.size() - 1; }

  /// How many of the criteria an energy ratio exceeds.
  size_t exceeded(float ratio) const {
    size_t count = at_least_[std::bit_cast<uint32_t>(ratio) >> kIgnoredBits];
    while (ratio > thresholds_[count]) ++count;
    return count;
  }

 private:
  static constexpr int kIgnoredBits = 16;

  /// Ends in infinity.
  std::vector<float> thresholds_;
  /// The answer for the lowest ratio with given leading bits, which is seldom too low for the others.
  std::vector<uint32_t> at_least_;
};

/// For each criterion: the frames in which either story's mask has a 1, those in which both have one, and
/// the units that are 1 in both.
struct OverlapCounts {
  std::vector<int64_t> either_active;
  std::vector<int64_t> both_active;
  std::vector<int64_t> shared_units;
};

OverlapCounts count_overlap(const Cochleagrams& frames, const Criteria& criteria);

/// Returns (measure, window_ms, lc_db, occurrence). Calls `progress` with the fraction done.
std::vector<double> measure_overlaps(
    Stimulus& stimulus, std::span<const Span> occurrences, size_t channels, std::span<const double> window_ms,
    std::span<const double> lc_db, const std::function<void(double)>& progress = [](double) {});

}  // namespace cocktail::masking
