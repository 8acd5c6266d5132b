#pragma once

#include <vector>

#include "studies/masking/answers/analysis.hpp"
#include "studies/masking/design.hpp"

namespace cocktail::masking {

/// The tasks whose overlaps the answers are compared with.
struct MaskTasks {
  engine::TaskId overlap;
  /// For simulated listeners: each occurrence's overlaps at kPlantedPoint, in blocks.
  std::vector<engine::TaskId> planted;
  /// The rivals of overlap, for one set of sounds after another.
  std::vector<engine::TaskId> predictors;
};

/// Plans and publishes all that works on sound. The design and settings must outlive the tasks.
MaskTasks plan_masks(engine::Planner& planner, const Design& design, const Settings& settings, RandomKey key);

/// The same for the words that power planning draws from, of which nothing is published.
MaskTasks plan_pool(engine::Planner& planner, const Design& pool, const Settings& settings, RandomKey key);

/// From the input "overlap".
Overlaps read_overlaps(const engine::TaskContext& context);

/// (predictor, word), from the inputs "predictors".
std::vector<double> read_predictors(const engine::TaskContext& context);

/// One measure for each occurrence, from the inputs "planted".
std::vector<double> read_planted(const engine::TaskContext& context, size_t measure);

}  // namespace cocktail::masking
