#include <algorithm>
#include <cmath>

#include "experiment/checklist.hpp"
#include "experiment/pauses.hpp"
#include "experiment/schedule.hpp"
#include "support/helpers.hpp"

namespace cocktail::experiment {
namespace {

using test::refuses;
using testing::ElementsAre;
using Sentences = std::vector<Sentence>;

Sentences moved(Sentences story, const std::vector<int>& shifts) {
  for (size_t i = 0; i < story.size(); ++i) {
    for (auto& [start_s, end_s] : story[i]) {
      start_s += 1.0 * shifts[i] / kStepsPerSecond;
      end_s += 1.0 * shifts[i] / kStepsPerSecond;
    }
  }
  return story;
}

TEST(Pauses, CoincidenceOfAKnownPair) {
  // Both pause from 2.5 to 3. One speaks alone over 0-1, 2-2.5, 3-4 and 5-7.
  EXPECT_THAT(coincidence({{{0, 2}}, {{3, 5}}}, {{{1, 2.5}}, {{4, 7}}}),
              testing::FieldsAre(0.1, 4.5, 2, 2, 2));
  EXPECT_THAT(coincidence({{{0, 1}}, {{2, 5}}}, {{{0, 3}}, {{4, 5}}}), testing::FieldsAre(0, 2, 0, 2, 0));
}

/// Three sentences, each with a pause inside, and 5 steps of silence between them.
Sentences random_story(Random& random) {
  Sentences story(3);
  size_t step = 0;
  for (Sentence& sentence : story) {
    for (const size_t pause : {2, 5}) {
      const size_t length = 2 + random.below(12);
      sentence.push_back({1.0 * step / kStepsPerSecond, 1.0 * (step + length) / kStepsPerSecond});
      step += length + pause;
    }
  }
  return story;
}

TEST(Pauses, TheAlignmentIsTheBestOfAll) {
  Random random(RandomKey(1));
  constexpr int kChoices = 6;  // From 5 to 10 steps.
  for (int round = 0; round < 40; ++round) {
    const Sentences first = random_story(random);
    const Sentences second = random_story(random);
    const auto cost = [&](const std::array<std::vector<int>, 2>& shifts) {
      const Coincidence result = coincidence(moved(first, shifts[0]), moved(second, shifts[1]));
      return std::lround(20 * kStepsPerSecond * (result.alone_s + result.tail_s)) + shifts[0][2] +
             shifts[1][2];
    };
    long best = std::numeric_limits<long>::max();
    for (int all = 0; all < kChoices * kChoices * kChoices * kChoices; ++all) {
      int rest = all;
      std::array<std::vector<int>, 2> shifts = {{{0}, {0}}};
      for (int gap = 0; gap < 4; ++gap, rest /= kChoices)
        shifts[gap / 2].push_back(shifts[gap / 2].back() + rest % kChoices);
      best = std::min(best, cost(shifts));
    }
    ASSERT_EQ(cost(align_pauses(first, second, {.min_s = 0.1, .max_s = 0.2})), best);
  }
}

TEST(Schedule, EveryStimulusMeetsEveryTaskAndProtocolEqually) {
  for (size_t stimuli = 1; stimuli <= 5; ++stimuli) {
    const Settings settings{.stimuli = std::vector<StimulusSettings>(stimuli),
                            .listening = {"undirected", "directed"},
                            .protocols = {"three_times", "twice"}};
    std::map<std::pair<std::string, std::string>, std::vector<int>> uses;
    for (const auto& [protocol, parts] : make_schedule(settings)) {
      EXPECT_TRUE(std::ranges::is_sorted(parts, std::greater(), &Part::listening));
      std::set<size_t> heard;
      for (const auto& [stimulus, listening, assigned] : parts) {
        EXPECT_EQ(assigned, 0);
        ++uses.try_emplace({protocol, listening}, stimuli).first->second[stimulus];
        EXPECT_TRUE(heard.insert(stimulus).second || stimuli == 1);
      }
    }
    EXPECT_EQ(uses.size(), 4);
    for (const auto& [cell, counts] : uses) EXPECT_THAT(counts, testing::Each(counts[0]));
  }
}

TEST(Schedule, EitherStoryIsAssignedEquallyInEveryPlace) {
  const Settings settings{.stimuli = std::vector<StimulusSettings>(5),
                          .listening = {"undirected", "directed"},
                          .protocols = {"once", "twice"},
                          .follow = Follow::kAlternating};
  std::map<std::tuple<std::string, size_t, size_t>, std::multiset<int>> stories;
  for (const auto& [protocol, parts] : make_schedule(settings)) {
    for (size_t place = 0; place < parts.size(); ++place)
      stories[{protocol, place, parts[place].stimulus}].insert(parts[place].assigned);
    EXPECT_NE(parts[3].assigned, parts[4].assigned);
  }
  EXPECT_EQ(stories.size(), 2 * 5 * 5);
  for (const auto& [cell, assigned] : stories)
    EXPECT_EQ(assigned, (std::get<1>(cell) < 3 ? std::multiset{0, 0} : std::multiset{1, 2}));
}

words::Transcript told(const std::string& text) {
  words::Transcript transcript{.source = "story"};
  for (const std::string& word : words::split_words(text)) transcript.words.push_back({word, 0, 1});
  return transcript;
}

Checklist checklist_of(StimulusSettings stimulus, size_t per_story = 2, uint64_t seed = 1) {
  const words::StoryPair stories = {
      told("Between river banks, otters otters chase trout. Willow willow willow."),
      told("Several banks lend money money money, like an otter to a clerk.")};
  stimulus.name = "pair";
  if (stimulus.topics[0].empty()) stimulus.topics = {"nature", "finance"};
  return make_checklist(stimulus, stories, {}, {.per_story = per_story, .foils = 2}, RandomKey(seed));
}

StimulusSettings own_list(const std::string& text) {
  return {.checklist = {"mine", words::split_words(text)}};
}

TEST(ListeningChecklist, DrawsMatchedContentWordsAndFoilsUnlikeTheStories) {
  const StimulusSettings stimulus{
      .foils = {"foils", {"heron"}},
      .related = {"related", words::split_words("rivers with herons chasing coins")}};
  std::set<std::string> drawn;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const std::vector<std::string> words = checklist_of(stimulus, 2, seed).words;
    EXPECT_EQ(std::ranges::count(words, "willow"), std::ranges::count(words, "money"));
    drawn.insert(words.begin(), words.end());
  }
  EXPECT_THAT(drawn,
              ElementsAre("chase", "clerk", "coins", "heron", "lend", "money", "river", "trout", "willow"));
}

TEST(ListeningChecklist, SaysWhatIsMissing) {
  EXPECT_THAT([] { checklist_of({}, 6); },
              refuses("give 4 pairs", "2 too few", "1 and 0 that occur 2 times"));
  EXPECT_THAT([] { checklist_of({.foils = {"foils", {"heron", "trout"}}}); },
              refuses("foils: gives 1 foils", "holds trout"));
}

TEST(ListeningChecklist, AnOwnListIsHeldToTheRules) {
  EXPECT_THAT(checklist_of(own_list("willow trout money clerk heron coin")).words,
              ElementsAre("clerk", "coin", "heron", "money", "trout", "willow"));
  const auto making = [](const char* text) { return [text] { checklist_of(own_list(text)); }; };
  EXPECT_THAT(making("river trout money clerk heron coin"), refuses("2 times in story 1 but 4"));
  EXPECT_THAT(making("river trout banks clerk heron coin"), refuses("'banks' is in both"));
  EXPECT_THAT(making("river trout clark lend heron coin"), refuses("1 from story 2 and 3 foils"));
  EXPECT_THAT(making("river trout clerk lend coin coin"), refuses("'coin' twice"));
  EXPECT_THAT(making("river trout clerk lend nature coin"), refuses("'nature'", "gives away"));

  testing::internal::CaptureStderr();
  checklist_of(own_list("willow between money clerk rivers coin"));
  EXPECT_THAT(
      testing::internal::GetCapturedStderr(),
      testing::AllOf(testing::HasSubstr("not content words: between"), testing::HasSubstr("rivers (river)")));
}

}  // namespace
}  // namespace cocktail::experiment
