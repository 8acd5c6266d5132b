#pragma once

#include <array>

#include "stats/bootstrap.hpp"
#include "studies/masking/analysis.hpp"

namespace cocktail::masking {

/// The correlation in one kind of listening less that in another.
struct Contrast {
  double difference;
  stats::BootstrapInterval interval;
};

/// One for each measure, at the cell where the search starts. The bootstrap draws listeners among those who
/// had the same conditions and stimuli, and words within stimuli. Both conditions get the same draw, so what
/// they share stays paired.
std::array<Contrast, 2> contrast(const std::array<std::string, 2>& listenings, Words words, Sheets sheets,
                                 const Overlaps& overlaps, const Settings& settings, RandomKey key);

}  // namespace cocktail::masking
