#include "speech/examples.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "speech/cued_trials.hpp"

namespace cocktail::speech {
namespace {

constexpr int kDraws = 20'000;
/// The first talker has just room for two of the middle excerpts, and none for two of the longest.
const std::vector<int64_t> kLengths = {200, 800, 3200, 3200};
const Recipe kRecipe{{90, 100, 110}, -3, 6, 0.4, 0.25, 0.1};

/// Each mixture's first example, or its second.
std::vector<Example> examples(size_t turn = 0) {
  const ExampleDrawer drawer(kLengths, kRecipe);
  std::vector<Example> drawn(kDraws);
  for (int i = 0; i < kDraws; ++i) drawn[i] = drawer.draw(RandomKey(1).child("example", i))[turn];
  return drawn;
}

double share(const std::vector<Example>& drawn, const std::function<bool(const Example&)>& holds) {
  return static_cast<double>(std::ranges::count_if(drawn, holds)) / kDraws;
}

TEST(Examples, ACueIsOtherSpeechOfTheTargetAndNoMaskerIsTheTarget) {
  std::vector<Example> drawn = examples();
  std::ranges::copy(examples(1), std::back_inserter(drawn));
  for (const Example& example : drawn) {
    const auto& [target, cue, maskers, noise, cued] = example;
    ASSERT_EQ(cue.talker, target.talker);
    ASSERT_EQ(cue.speed, target.speed);
    ASSERT_GE(std::abs(cue.start - target.start), kRecipe.excerpt_samples[target.speed]);
    std::vector<Excerpt> all = maskers;
    ASSERT_EQ(std::ranges::count(all, target.talker, &Excerpt::talker), 0);
    all.insert(all.end(), {target, cue});
    for (const Excerpt& excerpt : all) {
      ASSERT_GE(excerpt.start, 0);
      ASSERT_LE(excerpt.start + kRecipe.excerpt_samples[excerpt.speed], kLengths[excerpt.talker]);
    }
  }
}

TEST(Examples, TheRatioToAllMaskersTogetherIsUniformInItsRange) {
  std::vector<double> ratios_db;
  for (const Example& example : examples()) {
    double power = std::pow(example.noise_level, 2);
    for (const Excerpt& masker : example.maskers) power += std::pow(masker.level, 2);
    ASSERT_NEAR(example.target.level * std::sqrt(power), 1, 1e-9);
    ratios_db.push_back(10 * std::log10(std::pow(example.target.level, 2) / power));
  }
  std::ranges::sort(ratios_db);
  for (const int ninths : {0, 3, 6, 9}) EXPECT_NEAR(ratios_db[(kDraws - 1) * ninths / 9], ninths - 3, 0.1);
}

TEST(Examples, TwoTalkersTakeTurnsAsTheTargetOfOneMixture) {
  const auto sounds = [](const Example& example) {
    std::multiset<std::tuple<int64_t, int64_t, double>> all = {
        {example.target.talker, example.target.start, example.target.level}};
    for (const Excerpt& masker : example.maskers) all.emplace(masker.talker, masker.start, masker.level);
    return all;
  };
  const auto first = examples(0), second = examples(1);
  for (int i = 0; i < kDraws; ++i) {
    ASSERT_EQ(sounds(first[i]), sounds(second[i]));
    ASSERT_NE(first[i].target.talker, second[i].target.talker);
  }
}

TEST(Examples, TheSharesAreThoseOfTheRecipe) {
  const std::vector<Example> drawn = examples();
  EXPECT_NEAR(share(drawn, [](const Example& e) { return !e.cued; }), 0.1, 0.01);
  EXPECT_NEAR(share(drawn, [](const Example& e) { return e.noise_level > 0; }), 0.25, 0.01);
  EXPECT_NEAR(share(drawn, [](const Example& e) { return e.maskers.size() > 2; }), 0.4 * 0.4, 0.01);
  EXPECT_NEAR(share(drawn, [](const Example& e) { return e.target.talker == 0; }), 1.0 / 11, 0.01);
  EXPECT_NEAR(share(drawn, [](const Example& e) { return e.cue.start < e.target.start; }), 0.5, 0.03);
}

/// Each talker has three sessions, and clip 2 runs from the first into the second. Talker 0 has only one.
std::vector<TestTalker> test_talkers(int64_t count) {
  std::vector<TestTalker> talkers = {{{{0, 0}, 0, 0}, {{0, 1}, 0, 0}}};
  for (int64_t t = 1; t < count; ++t)
    talkers.push_back({{{t, 0}, 0, 0}, {{t, 1}, 0, 0}, {{t, 2}, 0, 1}, {{t, 3}, 1, 1}, {{t, 4}, 2, 2}});
  return talkers;
}

TEST(CuedTrials, EveryPairComesUpOnceBeforeAnyRecurs) {
  for (const int64_t count : {2, 3, 6, 7}) {
    const int64_t pairs = count * (count - 1) / 2;
    const MixtureTable trials = draw_cued_trials(test_talkers(count), pairs, RandomKey(2));
    std::set<std::set<int64_t>> seen;
    for (size_t trial = 0; trial < trials.size(); ++trial) {
      ASSERT_NE(trials[trial][0].talker, trials[trial][1].talker);
      seen.insert({trials[trial][0].talker, trials[trial][1].talker});
    }
    EXPECT_EQ(seen.size(), pairs);
  }
}

TEST(CuedTrials, ACueIsFromAnotherSessionWhereThereIsOne) {
  const std::vector<std::set<int64_t>> allowed = {{3, 4}, {3, 4}, {4}, {0, 1, 4}, {0, 1, 2, 3}};
  const MixtureTable trials = draw_cued_trials(test_talkers(4), 300, RandomKey(3));
  for (size_t i = 0; i < trials.clips.size(); ++i) {
    const auto [talker, clip] = trials.clips[i];
    ASSERT_EQ(trials.cues[i].talker, talker);
    EXPECT_THAT(talker == 0 ? std::set{1 - clip} : allowed[clip], testing::Contains(trials.cues[i].clip));
  }
}

}  // namespace
}  // namespace cocktail::speech
