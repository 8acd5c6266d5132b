#include "studies/attention/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cocktail::attention {

std::vector<Condition> make_conditions(size_t stages, ConditionFamilies families) {
  std::vector<Condition> conditions = {{"none", std::vector<uint8_t>(stages)}};
  const auto add = [&](size_t first, size_t last) {
    Condition condition{first == last ? fmt::format("S{}", first) : fmt::format("S{}-S{}", first, last),
                        std::vector<uint8_t>(stages)};
    if (last - first + 1 == stages) condition.name = "all";
    for (size_t stage = first; stage <= last; ++stage) condition.gated[stage - 1] = 1;
    if (std::ranges::find(conditions, condition.gated, &Condition::gated) == conditions.end()) {
      conditions.push_back(condition);
    }
  };
  for (size_t first = families.cumulative ? stages : 1; first >= 1; --first) add(first, stages);
  for (size_t stage = 1; families.single && stage <= stages; ++stage) add(stage, stage);
  return conditions;
}

}  // namespace cocktail::attention
