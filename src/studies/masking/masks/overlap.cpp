#include "studies/masking/masks/overlap.hpp"

#include <cmath>
#include <numeric>

namespace cocktail::masking {
namespace {

/// From a histogram of how many criteria were exceeded, to how often each one was.
void accumulate_from_top(std::vector<int64_t>& histogram) {
  std::partial_sum(histogram.rbegin(), histogram.rend(), histogram.rbegin());
  histogram.erase(histogram.begin());
}

double fraction(int64_t part, int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

Criteria::Criteria(std::span<const double> lc_db) : at_least_(size_t{1} << (32 - kIgnoredBits)) {
  for (const double decibels : lc_db) thresholds_.push_back(static_cast<float>(std::pow(10, decibels / 10)));
  thresholds_.push_back(std::numeric_limits<float>::infinity());
  uint32_t count = 0;
  for (uint32_t leading = 0; leading < at_least_.size() / 2; ++leading) {
    while (std::bit_cast<float>(leading << kIgnoredBits) > thresholds_[count]) ++count;
    at_least_[leading] = count;
  }
}

OverlapCounts count_overlap(const Cochleagrams& frames, const Criteria& criteria) {
  const auto& [first, second, noise] = frames.energies;
  const std::vector<int64_t> zeros(criteria.size() + 1);
  OverlapCounts counts{zeros, zeros, zeros};
  for (size_t start = 0; start < noise.size(); start += frames.channels) {
    float first_peak = 0;
    float second_peak = 0;
    for (size_t unit = start; unit < start + frames.channels; ++unit) {
      const float a = energy_ratio(first[unit], noise[unit]);
      const float b = energy_ratio(second[unit], noise[unit]);
      ++counts.shared_units[criteria.exceeded(std::min(a, b))];
      first_peak = std::max(first_peak, a);
      second_peak = std::max(second_peak, b);
    }
    ++counts.either_active[criteria.exceeded(std::max(first_peak, second_peak))];
    ++counts.both_active[criteria.exceeded(std::min(first_peak, second_peak))];
  }
  accumulate_from_top(counts.either_active);
  accumulate_from_top(counts.both_active);
  accumulate_from_top(counts.shared_units);
  return counts;
}

std::vector<double> measure_overlaps(Stimulus& stimulus, std::span<const Span> occurrences, size_t channels,
                                     std::span<const double> window_ms, std::span<const double> lc_db,
                                     const std::function<void(double)>& progress) {
  Cochlea cochlea(stimulus, channels);
  const Criteria criteria(lc_db);
  const size_t per_measure = window_ms.size() * lc_db.size() * occurrences.size();
  std::vector<double> overlaps(2 * per_measure);
  for (size_t occurrence = 0; occurrence < occurrences.size(); ++occurrence) {
    progress(fraction(occurrence, std::ssize(occurrences)));
    // One pass of the filters serves every window, in blocks that divide all hops.
    std::vector<Frames> framings;
    Span needed = {stimulus.length(), 0};
    int64_t block_samples = 0;
    for (const double window : window_ms) {
      const Frames& frames =
          framings.emplace_back(frames_of(occurrences[occurrence], hop_samples(window), stimulus.length()));
      needed = {std::min(needed.begin, frames.span().begin), std::max(needed.end, frames.span().end)};
      block_samples = std::gcd(block_samples, frames.hop);
    }
    const Cochleagrams blocks = cochlea.blocks(needed, block_samples);

    size_t out = occurrence;
    for (const Frames& frames : framings) {
      const OverlapCounts counts = count_overlap(sum_frames(blocks, frames), criteria);
      for (size_t lc = 0; lc < lc_db.size(); ++lc, out += occurrences.size()) {
        const int64_t duration = stimulus.settings().sounding_only ? counts.either_active[lc] : frames.count;
        overlaps[out] = fraction(counts.both_active[lc], duration);
        overlaps[per_measure + out] = fraction(counts.shared_units[lc], frames.count * channels);
      }
    }
  }
  return overlaps;
}

}  // namespace cocktail::masking
