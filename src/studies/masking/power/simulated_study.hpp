#pragma once

#include <vector>

#include "studies/masking/answers/analysis.hpp"
#include "studies/masking/masks/stories.hpp"

namespace cocktail::masking {

/// Words with their overlaps, measured once for many simulated studies.
struct WordPool {
  std::vector<words::ListedWord> words;
  Overlaps overlaps;
  /// For each occurrence of each word, the overlap that simulated listeners depend on.
  std::vector<double> planted;
};

/// All that a simulated checklist may hold, foils aside, by stimulus and then sorted.
std::vector<words::ListedWord> pool_words(const SimulationSettings& settings,
                                          std::span<const Stories> stimuli);

struct SimulatedStudy {
  std::vector<words::ListedWord> words;
  Overlaps overlaps;
  std::vector<words::Sheet> sheets;
};

/// A study with new checklists and new listeners.
SimulatedStudy simulate_study(const SimulationSettings& settings, std::span<const Stories> stimuli,
                              const WordPool& pool, RandomKey key);

}  // namespace cocktail::masking
