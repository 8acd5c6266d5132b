#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cocktail::attention {

/// Which stages get attention.
struct Condition {
  /// "none", "all", "S3" or "S3-S6".
  std::string name;
  /// 1 or 0 for each stage, from S1 up.
  std::vector<uint8_t> gated;
};

struct ConditionFamilies {
  bool cumulative = false;
  bool single = false;
};

/// None, then from Sn alone down to all stages, then the single stages from S1 up. No set comes twice.
std::vector<Condition> make_conditions(size_t stages, ConditionFamilies families);

}  // namespace cocktail::attention
