#include "words/answers.hpp"

#include <fmt/ranges.h>

#include "support/damage.hpp"
#include "support/helpers.hpp"
#include "words/answer_files.hpp"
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
  const auto [checklists, sheets, details] = read(kAnswers);
  EXPECT_THAT(checklists, ElementsAre(ElementsAre("oven", "whales")));
  EXPECT_THAT(sheets, ElementsAre(testing::FieldsAre("p2", "directed", 0, 2, ElementsAre(0, 1), "1", 1),
                                  testing::FieldsAre("p1", "undirected", 0, 0, ElementsAre(1, 0), "1", 1)));
  EXPECT_THAT(details.columns, testing::IsEmpty());
}

TEST(Answers, FurtherColumnsFollowTheirAnswers) {
  AnswerReader reader({"sea"}, {});
  reader.add("listener,listening,word,heard,Position\np2,a,whales,1,1\np2,a,oven,0,2\n", "long");
  reader.add("listener,listening,Age (y),whales,oven\np1,a,31,1,0\n", "wide");
  const Details details = reader.finish("both").details;
  EXPECT_THAT(details.columns, ElementsAre("age_y", "position"));
  EXPECT_THAT(details.cells, ElementsAre("31", "", "31", "", "", "2", "", "1"));
}

/// "p1 01;" for each sheet.
std::string ticks(const std::string& text, const std::vector<std::string>& stimuli = {"sea"}) {
  std::string listing;
  for (const Sheet& sheet : read(text, {}, stimuli).sheets)
    listing += fmt::format("{} {};", sheet.listener, fmt::join(sheet.heard, ""));
  return listing;
}

TEST(Answers, EveryWayOfTickingGivesTheSameSheets) {
  for (const auto& [yes, no] : std::vector<std::pair<std::string, std::string>>{
           {"Y", "N"}, {"y", "n"}, {"x", ""}, {"X", " "}, {"1", ""}, {"✓", ""}, {"x", "0"}, {"1,0", "0,0"}}) {
    EXPECT_EQ(ticks(fmt::format("listener;listening;word;heard\np1;a;oven;{0}\np1;a;heard;{1}\n"
                                "p2;a;heard;{1}\np2;a;oven;{1}",
                                yes, no)),
              "p1 01;p2 00;")
        << yes;
    const std::string wide = fmt::format(
        ";Listener;Listening;Age;Oven;Heard;Notes\n1;p1;a;31;{0};{1};\n2;p2;a;25;{1};{1};", yes, no);
    EXPECT_EQ(ticks(wide), "p1 01;p2 00;") << yes;
    EXPECT_THAT(read(wide).checklists, ElementsAre(ElementsAre("heard", "oven")));
  }
}

TEST(Answers, OneWideTableHoldsSeveralChecklists) {
  const std::string header = "listener,listening,stimulus,oven,salt,whales\n";
  EXPECT_EQ(ticks(header + "p1,a,sea,,1,0\np1,a,land,1,0,NA", {"sea", "land"}), "p1 10;p1 10;");
  EXPECT_THAT([&] { ticks(header + "p1,a,sea,,x,\np1,a,land,x,,", {"sea", "land"}); },
              refuses("answers:2", "'oven'", "file of its own"));
}

TEST(Answers, DoubtfulTicksAreRefused) {
  const auto wide = [](const std::string& rows) {
    return [rows] { read("listener,listening,oven,salt,whales\n" + rows); };
  };
  EXPECT_THAT(wide("p1,a,1,1,\np2,a,1,0,1"), refuses("answers:2", "'whales'", "line 3", "missing answer"));
  EXPECT_THAT(wide("p1,a,Y,N,\np2,a,Y,N,"), refuses("answers:2", "'whales'", "missing answer"));
  EXPECT_THAT(wide("p1,a,,,"), refuses("no tick at all"));
  EXPECT_THAT(wide("p1,a,✓,x,"), refuses("'salt'", "x may mean no"));
  EXPECT_THAT(wide("p1,a,1,0,x"), refuses("'whales'", "x may mean no"));
  EXPECT_THAT(wide("p1,a,x,,?\np2,a,,x,"), refuses("answers:2", "heard is '?'", "'whales'"));
  EXPECT_THAT(wide("p1,a,1,0,1\np1,a,1,0,0"), refuses("answers:3", "twice"));
  EXPECT_THAT([] { read("listener,listening,word,response\np1,a,oven,1"); },
              refuses("no column named heard"));
  EXPECT_THAT([] { read("listener,listening,item,heard\np1,a,oven,1"); }, refuses("no column named word"));
}

TEST(Answers, AFolderLosesNoListener) {
  const TemporaryFolder folder;
  for (const char* name : {"1.csv", "1.xlsx", "~$1.xlsx", "2.txt"}) write_file(folder / name, kAnswers);
  write_file(folder / "notes.txt", "One listener was not listening.");
  EXPECT_THAT(find_answer_files(folder.path()), ElementsAre(folder / "1.csv", folder / "2.txt"));
  write_file(folder / "3.xlsx", "");
  EXPECT_THAT([&] { find_answer_files(folder.path()); }, refuses("3.xlsx", "save it as CSV"));
}

TEST(Answers, RowsLeftOutNeedNotBeComplete) {
  EXPECT_EQ(read(kAnswers + "p3,directed,1,oven,?,", {.excluded_listeners = {"p3"}}).sheets.size(), 2);
  EXPECT_EQ(read(kAnswers + "p1,undirected,2,oven,1,", {.presentations = {"1"}}).sheets.size(), 2);
}

TEST(Answers, FaultsAreNamed) {
  EXPECT_THAT([] { read(kAnswers + "p3,directed,1,oven,1,"); },
              refuses("listener p3", "no row for 'whales'"));
  EXPECT_THAT([] { read(kAnswers + "p3,direced,1,oven,1,"); }, refuses("'direced'", "'directed'"));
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
      const auto [checklists, sheets, details] = read(test::damage(kAnswers, random));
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
