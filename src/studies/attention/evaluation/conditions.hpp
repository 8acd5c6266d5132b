#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/variant.hpp"

namespace cocktail::attention {

/// Which stages get attention.
struct Condition {
  /// "none", "all", "S3", "S3-S6" or "S1+S3-S4".
  std::string name;
  models::GatedStages gated;
};

struct ConditionFamilies {
  bool cumulative = false;
  bool single = false;
  bool subsets = false;
  /// All stages but one.
  bool left_out = false;
};

/// In the order of models::Unattended.
inline const std::vector<std::string> kUnattendedNames = {"one", "mean"};

/// None, then from the top gate alone down to all gates, then the single gates from the lowest up, then the
/// remaining subsets, or all gates but each in turn. No set comes twice. `has_gate` is 1 or 0 for each stage.
std::vector<Condition> make_conditions(const std::vector<uint8_t>& has_gate, ConditionFamilies families);

std::vector<models::GatedStages> gated_stages(const std::vector<Condition>& conditions);

/// (stage, condition), given all subsets of the gates: the weights whose sum with a measure of each condition
/// is the stage's Shapley value, which is what adding it gains, on average over all orders of adding stages.
std::vector<double> shapley_weights(const std::vector<Condition>& conditions);

}  // namespace cocktail::attention
