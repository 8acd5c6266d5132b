#include "speech/mixtures.hpp"

#include <gmock/gmock.h>

namespace cocktail::speech {
namespace {

using testing::ElementsAre;

const Split kSplit{.clips = {12, 17, 9}, .validation = 1, .test = 3};

/// How often each clip of each talker occurs.
std::vector<std::vector<int>> uses(const MixtureTable& table) {
  std::vector<std::vector<int>> counts;
  counts.reserve(kSplit.clips.size());
  for (const int64_t clips : kSplit.clips) counts.emplace_back(clips);
  for (const auto& [talker, clip] : table.clips) ++counts.at(talker).at(clip);
  return counts;
}

TEST(Mixtures, EachHeldOutClipIsInOneTrial) {
  const auto tested = uses(draw_test_trials(kSplit, RandomKey(1)));
  EXPECT_THAT(tested[0], ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1));
  EXPECT_THAT(tested[2], ElementsAre(0, 0, 0, 0, 0, 0, 1, 1, 1));
  EXPECT_THAT(uses(draw_validation_trials(kSplit, RandomKey(1)))[2], ElementsAre(0, 0, 0, 0, 0, 1, 0, 0, 0));
}

TEST(Mixtures, ExamplesUseAllTrainingClipsEquallyAndNoOthers) {
  const MixtureTable examples = draw_examples(kSplit, 252, RandomKey(1));
  for (size_t row = 0; row < examples.size(); ++row) EXPECT_EQ(examples[row][0].talker, row % 3);
  const auto counts = uses(examples);
  EXPECT_THAT(counts[0], ElementsAre(0, 36, 36, 36, 36, 36, 36, 36, 0, 0, 0, 0));
  EXPECT_THAT(counts[1], ElementsAre(0, 21, 21, 21, 21, 21, 21, 21, 21, 21, 21, 21, 21, 0, 0, 0, 0));
  EXPECT_THAT(counts[2], ElementsAre(0, 63, 63, 63, 63, 0, 0, 0, 0));
}

}  // namespace
}  // namespace cocktail::speech
