#pragma once

#include <vector>

#include "studies/masking/answers/analysis.hpp"
#include "studies/masking/design.hpp"

namespace cocktail::masking {

/// The tasks that work on sound, and the arrays in their files.
struct MaskTasks {
  /// overlap (measure, channels, window_ms, lc_db, word).
  engine::TaskId overlap;
  /// For simulated listeners. Together, overlap (measure, occurrence) at kPlantedPoint.
  std::vector<engine::TaskId> planted;
  /// For each stimulus: level_db and level_against_rival_db (word).
  std::vector<engine::TaskId> levels;
  /// See write_example.
  engine::TaskId example;
};

/// The design and settings must outlive the tasks.
MaskTasks plan_masks(engine::Planner& planner, const Design& design, const Settings& settings, RandomKey key);

/// Only `overlap` and then `planted`, for the words that power planning draws from.
std::vector<engine::TaskId> plan_pool(engine::Planner& planner, const Design& pool, const Settings& settings,
                                      RandomKey key);

Overlaps read_overlaps(const store::Reader& file);

/// One measure for each occurrence, from the tasks `planted`, which are the inputs from `first` on.
std::vector<double> read_planted(const engine::TaskContext& context, size_t first, size_t measure);

}  // namespace cocktail::masking
