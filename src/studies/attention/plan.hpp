#pragma once

#include "studies/attention/split.hpp"

namespace cocktail::attention {

/// One training seed of one variant.
struct RepeatPlan {
  std::optional<engine::TaskId> clean;
  engine::TaskId mixture;
  /// Blocks of trials, in order.
  std::vector<engine::TaskId> evaluations;
};

struct VariantPlan {
  Variant variant;
  std::vector<Condition> conditions;
  std::vector<RepeatPlan> repeats;
};

/// The study's tasks, and what gathering needs to know of them.
struct Plan {
  std::array<Corpus, 2> corpora;
  Split split;
  std::vector<ClipPair> trials;
  nn::Precision precision;
  engine::TaskId features;
  engine::TaskId baselines;
  std::vector<VariantPlan> variants;
};

inline constexpr size_t kTrialsPerTask = 20;

Plan plan_tasks(const Settings& settings, RandomKey key, engine::Planner& planner);

}  // namespace cocktail::attention
