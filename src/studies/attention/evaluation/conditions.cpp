#include "studies/attention/evaluation/conditions.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace cocktail::attention {
namespace {

std::string name_of(const std::vector<uint8_t>& gated) {
  std::vector<std::string> runs;
  for (auto first = std::ranges::find(gated, 1); first != gated.end();) {
    const auto end = std::find(first, gated.end(), 0);
    runs.push_back(fmt::format("S{}", first - gated.begin() + 1));
    if (end - first > 1) runs.back() += fmt::format("-S{}", end - gated.begin());
    first = std::find(end, gated.end(), 1);
  }
  return runs.empty() ? "none" : fmt::format("{}", fmt::join(runs, "+"));
}

double factorial(ptrdiff_t n) { return std::tgamma(static_cast<double>(n + 1)); }

}  // namespace

std::vector<Condition> make_conditions(const std::vector<uint8_t>& has_gate, ConditionFamilies families) {
  std::vector<Condition> conditions;
  std::set<std::vector<uint8_t>> seen;
  // Bit i stands for stage i + 1. Stages without a gate are left out.
  const auto add = [&](unsigned stages) {
    std::vector<uint8_t> gated = has_gate;
    for (size_t stage = 0; stage < gated.size(); ++stage) gated[stage] &= stages >> stage;
    if (seen.insert(gated).second) conditions.push_back({gated == has_gate ? "all" : name_of(gated), gated});
  };
  const unsigned count = 1U << has_gate.size();
  add(0);
  for (unsigned lowest = families.cumulative ? count / 2 : 1; lowest > 0; lowest /= 2) add(count - lowest);
  for (unsigned stage = 1; families.single && stage < count; stage *= 2) add(stage);
  for (unsigned subset = 1; families.subsets && subset < count; ++subset) add(subset);
  for (unsigned stage = 1; families.left_out && stage < count; stage *= 2) add(~stage);
  return conditions;
}

std::vector<models::GatedStages> gated_stages(const std::vector<Condition>& conditions) {
  std::vector<models::GatedStages> gated(conditions.size());
  std::ranges::transform(conditions, gated.begin(), &Condition::gated);
  return gated;
}

std::vector<double> shapley_weights(const std::vector<Condition>& conditions) {
  const std::vector<uint8_t>& has_gate = std::ranges::find(conditions, "all", &Condition::name)->gated;
  const ptrdiff_t gates = std::ranges::count(has_gate, 1);
  // The share of all orders in which a stage comes right after a given set of this size.
  const auto share = [&](ptrdiff_t size) {
    return factorial(size) * factorial(gates - size - 1) / factorial(gates);
  };
  std::vector<double> weights;
  for (size_t stage = 0; stage < has_gate.size(); ++stage) {
    for (const auto& [name, gated] : conditions) {
      const ptrdiff_t size = std::ranges::count(gated, 1);
      weights.push_back(has_gate[stage] == 0 ? 0 : gated[stage] != 0 ? share(size - 1) : -share(size));
    }
  }
  return weights;
}

}  // namespace cocktail::attention
