#pragma once

#include "nn/precision.hpp"
#include "studies/attention/corpus/material.hpp"
#include "studies/attention/plan.hpp"

namespace cocktail::attention {

inline std::string name_of(nn::Precision precision) {
  return precision == nn::Precision::kBf16 ? "bf16" : "fp32";
}

/// One training seed of one variant.
struct PlannedNetwork {
  const models::Variant& variant;
  int64_t repeat;
  /// For the names of tasks.
  std::string name;
  nn::Precision precision;
  /// The task whose file holds it.
  engine::TaskId task = 0;
};

/// What the plans of training and of tests share, for a corpus or for one pair of talkers. All pairs have one
/// key, so that each gives what it would in a sweep of its own.
struct MaterialPlan {
  /// Adds a task that runs a network, described as for a CPU.
  engine::TaskId add(engine::Task task) const;
  void publish(const std::string& group, std::variant<engine::TaskId, store::Dataset> source,
               engine::Place place = {}) const;
  /// Into the network's group, or one within it.
  void publish(const PlannedNetwork& network, engine::TaskId task, engine::Place place = {},
               const std::string& within = "") const;
  /// Adds how a pair's clips are divided.
  Fingerprint with_split(Fingerprint fingerprint) const;

  const Settings& settings;
  RandomKey key;
  engine::Planner& planner;
  Material material;
  /// If the sweep has `pairs`: "ben+anna/", and its place among them.
  std::string folder;
  std::optional<size_t> pair;
};

/// Adds the three phases for each variant and repeat, and exports their weights.
std::vector<PlannedNetwork> plan_training(const MaterialPlan& plan, nn::Precision precision);
/// The same for `attention.networks`, which are only read. Each runs in the precision that it was trained in,
/// unless the sweep sets one; `otherwise` is for the files that do not say.
std::vector<PlannedNetwork> plan_saved_networks(const MaterialPlan& plan, nn::Precision otherwise);
/// Adds what is measured without a network, and then all tests of each one.
void plan_tests(const MaterialPlan& plan, const std::vector<PlannedNetwork>& networks);

}  // namespace cocktail::attention
