#include "words/answers.hpp"

#include "support/damage.hpp"
#include "support/helpers.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

using test::refuses;
using testing::ElementsAre;

const std::string kAnswers = R"(listener,listening,presentation,word,heard,attended
p2,Directed,1,Whales,yes,2
p1,undirected,1,whales,0,
p1,undirected,1,oven!,TRUE,NA
p2,directed,1,oven,No,2
)";

Answers read(const std::string& text, const Selection& selection = {},
             const std::vector<std::string>& stimuli = {"sea"}) {
  AnswerReader reader(stimuli, selection);
  reader.add(decode_text(text, "answers"), "answers");
  return reader.finish("answers");
}

TEST(Answers, RowsBecomeSheets) {
  const auto [checklists, sheets] = read(kAnswers);
  EXPECT_THAT(checklists, ElementsAre(ElementsAre("oven", "whales")));
  EXPECT_THAT(sheets, ElementsAre(testing::FieldsAre("p2", "directed", 0, 2, ElementsAre(0, 1)),
                                  testing::FieldsAre("p1", "undirected", 0, 0, ElementsAre(1, 0))));
}

TEST(Answers, RowsLeftOutNeedNotBeComplete) {
  EXPECT_EQ(read(kAnswers + "p3,directed,1,oven,?,", {.excluded_listeners = {"p3"}}).sheets.size(), 2);
  EXPECT_EQ(read(kAnswers + "p1,undirected,2,oven,1,", {.presentations = {"1"}}).sheets.size(), 2);
}

TEST(Answers, FaultsAreNamed) {
  EXPECT_THAT([] { read(kAnswers + "p3,directed,1,oven,1,"); },
              refuses("listener p3", "no row for 'whales'"));
  EXPECT_THAT([] { read(kAnswers + "p1,undirected,1,oven,1,"); }, refuses("answers:6", "'oven'", "twice"));
  EXPECT_THAT([] { read(kAnswers + "p3,directed,1,oven,,"); }, refuses("answers:6", "heard is ''", "p3"));
  EXPECT_THAT([] { read(kAnswers + "p3,directed,1,oven,2,"); }, refuses("answers:6", "heard is '2'"));
  EXPECT_THAT([] { read(kAnswers + "p3,directed,1,oven,1,3"); }, refuses("answers:6", "attended is '3'"));
  EXPECT_THAT([] { read(kAnswers + "p2,directed,1,salt,1,1"); }, refuses("answers:6", "attended changes"));
  EXPECT_THAT([] { read(kAnswers, {.excluded_listeners = {"P1"}}); }, refuses("no listener 'P1'", "p1"));
  EXPECT_THAT([] { read(kAnswers, {.presentations = {"2"}}); }, refuses("no presentation '2'"));
  EXPECT_THAT([] { read(kAnswers, {}, {"sea", "land"}); }, refuses("no column named stimulus"));
  EXPECT_THAT([] { read("listener,listening,word,heard\n"); }, refuses("no answers", "sea"));
  EXPECT_THAT([] { read("listener,listening,stimulus,word,heard\n1,a,see,b,1"); },
              refuses("answers:2", "'sea'"));
}

TEST(Answers, DamagedFilesGiveWholeSheetsOrAreRefused) {
  Random random(RandomKey(3));
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    try {
      const auto [checklists, sheets] = read(test::damage(kAnswers, random));
      for (const Sheet& sheet : sheets)
        ASSERT_THAT(sheet.heard,
                    testing::AllOf(testing::SizeIs(checklists[0].size()), testing::Each(testing::Le(1))));
    } catch (const UserError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("answers"));
      ++refused;
    }
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(1000), testing::Lt(2990)));
}

}  // namespace
}  // namespace cocktail::words
