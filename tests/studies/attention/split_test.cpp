#include "studies/attention/split.hpp"

#include <gmock/gmock.h>

namespace cocktail::attention {
namespace {

const Split kSplit{.clips = {12, 17}, .test = 4};

TEST(Split, EachTestClipIsInOneTrial) {
  std::array<std::vector<int64_t>, 2> used;
  for (const ClipPair& trial : draw_trials(kSplit, RandomKey(1))) {
    for (size_t talker = 0; talker < 2; ++talker) used[talker].push_back(trial[talker]);
  }
  EXPECT_THAT(used[0], testing::UnorderedElementsAre(8, 9, 10, 11));
  EXPECT_THAT(used[1], testing::UnorderedElementsAre(13, 14, 15, 16));
}

TEST(Split, BatchesUseAllTrainingClipsEquallyAndNoOthers) {
  constexpr int64_t kSteps = 42;
  const std::vector<int64_t> table = draw_batches(kSplit, {.steps = kSteps, .batch = 4}, RandomKey(1));
  std::array<std::vector<int>, 2> uses = {std::vector<int>(12), std::vector<int>(17)};
  for (int64_t step = 0; step < kSteps; ++step) {
    const auto batch = std::span(table).subspan(step * 12, 12);
    EXPECT_THAT(batch.first(4), testing::ElementsAre(0, 1, 0, 1));
    for (size_t i = 4; i < 12; ++i) ++uses[i / 4 - 1].at(batch[i]);
  }
  EXPECT_THAT(uses[0], testing::ElementsAre(0, 24, 24, 24, 24, 24, 24, 24, 0, 0, 0, 0));
  EXPECT_THAT(uses[1], testing::ElementsAre(0, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 0, 0, 0, 0));
}

}  // namespace
}  // namespace cocktail::attention
