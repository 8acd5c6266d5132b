#pragma once

#include <span>
#include <vector>

#include "studies/masking/settings.hpp"
#include "words/checklist.hpp"

namespace cocktail::masking {

/// Simulated listeners depend on the overlap here, near the optimum that the paper found.
inline constexpr Point kPlantedPoint = {32, 20, -10};

/// The checklist of one stimulus, foils included.
std::vector<std::string> simulated_checklist(const SimulationSettings& settings,
                                             const words::StoryPair& stories, RandomKey key);

/// Sheets with no ticks yet: every listener hears every stimulus both undirected and directed.
std::vector<words::Sheet> blank_sheets(const SimulationSettings& settings,
                                       const std::vector<std::vector<std::string>>& checklists,
                                       RandomKey key);

/// Ticks the sheets. `overlaps` has one value for each occurrence of each word, in order.
void simulate_ticks(const SimulationSettings& settings, std::span<const words::ListedWord> words,
                    std::span<const double> overlaps, RandomKey key, std::span<words::Sheet> sheets);

}  // namespace cocktail::masking
