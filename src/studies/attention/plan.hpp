#pragma once

#include "studies/attention/split.hpp"

namespace cocktail::attention {

/// Where a part lies within an array of results: its index along some dimensions, and its first trial.
using Place = std::map<std::string, int64_t>;

struct Part {
  engine::TaskId task;
  Place place;
};

/// One training seed of one variant.
struct RepeatPlan {
  std::optional<engine::TaskId> clean;
  engine::TaskId mixture;
  engine::TaskId separation;
  std::vector<Part> evaluations;
  std::vector<Part> profile;
  std::vector<Part> selectivity;
};

struct VariantPlan {
  models::Variant variant;
  std::vector<Condition> conditions;
  std::vector<Condition> profile_conditions;
  std::vector<RepeatPlan> repeats;
};

/// The tasks for one pair of talkers, and what gathering needs to know of them.
struct Plan {
  Settings settings;
  std::array<Corpus, 2> corpora;
  Split split;
  std::vector<ClipPair> trials;
  nn::Precision precision;
  engine::TaskId features;
  engine::TaskId baselines;
  std::vector<VariantPlan> variants;
};

Plan plan_tasks(const Settings& settings, RandomKey key, engine::Planner& planner);

}  // namespace cocktail::attention
