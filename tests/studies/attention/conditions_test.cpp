#include "studies/attention/evaluation/conditions.hpp"

#include <gmock/gmock.h>

namespace cocktail::attention {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

std::vector<std::string> names(const std::vector<uint8_t>& has_gate, ConditionFamilies families) {
  std::vector<std::string> found;
  for (const Condition& condition : make_conditions(has_gate, families)) found.push_back(condition.name);
  return found;
}

std::vector<double> shapley(const std::vector<uint8_t>& has_gate,
                            const std::function<double(const std::vector<uint8_t>&)>& worth) {
  const std::vector<Condition> conditions = make_conditions(has_gate, {.subsets = true});
  const std::vector<double> weights = shapley_weights(conditions);
  std::vector<double> values(has_gate.size());
  for (size_t i = 0; i < weights.size(); ++i)
    values[i / conditions.size()] += weights[i] * worth(conditions[i % conditions.size()].gated);
  return values;
}

TEST(Conditions, SubsetsFollowTheOthersAndNoneComesTwice) {
  EXPECT_THAT(names({1, 1, 1}, {true, true, true}),
              ElementsAre("none", "S3", "S2-S3", "all", "S1", "S2", "S1-S2", "S1+S3"));
  EXPECT_EQ(names(std::vector<uint8_t>(9, 1), {.subsets = true}).size(), 512);
}

TEST(Conditions, EachGateIsLeftOutInTurn) {
  EXPECT_THAT(names({1, 0, 1, 1}, {.left_out = true}), ElementsAre("none", "all", "S3-S4", "S1+S4", "S1+S3"));
}

TEST(Conditions, StagesWithoutAGateAreLeftOut) {
  EXPECT_THAT(names({1, 0, 1, 0, 1, 1}, {.cumulative = true}),
              ElementsAre("none", "S6", "S5-S6", "S3+S5-S6", "all"));
  EXPECT_THAT(names({0, 1, 0}, {true, true, true}), ElementsAre("none", "all"));
}

TEST(Shapley, TheGloveGameGivesItsKnownShares) {
  const auto pair_of_gloves = [](const std::vector<uint8_t>& in) { return in[0] & (in[1] | in[2]); };
  EXPECT_THAT(shapley({1, 1, 1}, pair_of_gloves), Pointwise(DoubleNear(1e-12), {2.0 / 3, 1.0 / 6, 1.0 / 6}));
}

TEST(Shapley, OwnEffectsStayAndAJointOneIsSplitEvenly) {
  const auto worth = [](const std::vector<uint8_t>& in) {
    return 7 + 0.5 * in[0] - 0.2 * in[2] + 0.9 * in[0] * in[3] * in[5];
  };
  EXPECT_THAT(shapley({1, 0, 1, 1, 1, 1}, worth),
              Pointwise(DoubleNear(1e-12), {0.8, 0.0, -0.2, 0.3, 0.0, 0.3}));
}

}  // namespace
}  // namespace cocktail::attention
