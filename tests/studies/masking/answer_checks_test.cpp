#include "studies/masking/answers/answer_checks.hpp"

#include "support/helpers.hpp"

namespace cocktail::masking {
namespace {

using test::refuses;

constexpr size_t kWords = 24;

/// Each listener ticks each item with its chance. The first 24 items are the stories' words.
Design answered(const std::vector<double>& chances, int listeners, Random& random) {
  Design design;
  for (size_t item = 0; item < kWords; ++item) design.words.push_back({.item = item});
  for (int listener = 0; listener < listeners; ++listener) {
    words::Sheet& sheet = design.sheets.emplace_back(fmt::format("p{}", listener), "undirected");
    for (const double chance : chances) sheet.heard.push_back(random.uniform() < chance ? 1 : 0);
  }
  return design;
}

std::vector<double> chances_of(double hit, double false_alarm, size_t foils) {
  std::vector<double> chances(kWords, hit);
  chances.resize(kWords + foils, false_alarm);
  return chances;
}

TEST(AnswerChecks, FalseAlarmsThatClearlyExceedHitsAreRefused) {
  Random random(RandomKey(1));
  for (const Design& design :
       {answered(chances_of(0.5, 0.95, 24), 3, random), answered(chances_of(0.5, 0.95, 2), 20, random),
        answered(chances_of(0.3, 0.5, 24), 30, random)}) {
    EXPECT_THAT([&] { check_answers(design, "answers"); }, refuses("answers", "undirected", "false alarms"));
  }
}

TEST(AnswerChecks, AFewFoilsShowASwapButOneTemptingFoilDoesNot) {
  Random random(RandomKey(4));
  for (const auto& [hit, false_alarm] : {std::pair(0.25, 0.73), std::pair(0.76, 0.95)}) {
    std::vector<double> chances = chances_of(hit, false_alarm, 3);
    for (size_t item = 0; item < kWords; ++item) chances[item] += 0.8 * (random.uniform() - 0.5);
    EXPECT_THAT([&] { check_answers(answered(chances, 40, random), "answers"); }, refuses("false alarms"));
  }
  std::vector<double> chances = chances_of(0.2, 0.15, 2);
  chances.back() = 1;
  EXPECT_NO_THROW(check_answers(answered(chances, 40, random), "answers"));
}

TEST(AnswerChecks, GuessersPassThoughTheyFavourSomeWords) {
  Random random(RandomKey(2));
  int refused = 0;
  for (int study = 0; study < 300; ++study) {
    std::vector<double> chances(kWords + (study % 2 == 0 ? 24 : 4));
    for (double& chance : chances) chance = 0.1 + 0.7 * random.uniform();
    try {
      check_answers(answered(chances, 1 + study % 40, random), "answers");
    } catch (const UserError&) {
      ++refused;
    }
  }
  EXPECT_LE(refused, 1);
}

TEST(AnswerChecks, ACopyIsRefusedButTwoPerfectListenersAreNot) {
  Random random(RandomKey(3));
  Design design = answered(chances_of(0.5, 0.3, 24), 10, random);
  design.sheets[7].heard = design.sheets[2].heard;
  EXPECT_THAT([&] { check_answers(design, "answers"); }, refuses("p2 and p7", "cannot be chance"));
  design.sheets[7].heard = design.sheets[2].heard = answered(chances_of(1, 0, 24), 1, random).sheets[0].heard;
  EXPECT_NO_THROW(check_answers(design, "answers"));
}

}  // namespace
}  // namespace cocktail::masking
