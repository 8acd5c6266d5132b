#include "words/transcript.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/damage.hpp"
#include "support/helpers.hpp"
#include "words/checklist.hpp"
#include "words/label.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

using namespace std::literals;
using test::refuses;

const std::string kShort = R"(File type = "ooTextFile"
Object class = "TextGrid"
0 2 <exists> 2
"TextTier" "beats" 0 2 1 0.5 "x"
"IntervalTier" "Words" 0 2 3 ! 3 intervals
0 0.25 "" 0.25 1 """Grey,""" 1 1.5e0 "WHALES."
)";
const std::string kTable = "word,start_s,end_s\ngrey,0.25,1\nwhales,1,1.5\n";

std::string read(std::string_view bytes, const std::optional<std::string>& tier = {}) {
  std::string listing;
  for (const Interval& word : parse_transcript(decode_text(bytes, "story"), "story", tier).words) {
    listing += fmt::format("{} {}-{};", word.text, word.start_s, word.end_s);
  }
  return listing;
}

TEST(Words, MatchWithoutCaseOrEdgePunctuation) {
  EXPECT_EQ(normalise(" “Don’t!” "), "don't");
  EXPECT_EQ(normalise("¿CAFE\u0301?"), "café");
  EXPECT_EQ(normalise("well-known"), "well-known");
  EXPECT_EQ(normalise("Ｄｅﬁｎｅ"), "define");
  EXPECT_EQ(normalise("..."), "");
}

TEST(Words, AccentsAreReadAlikeHoweverTyped) {
  const TemporaryFolder folder;
  write_file(folder / "story.txt", "cafe\u0301\r\n");
  EXPECT_EQ(read_text(folder / "story.txt"), "caf\u00E9\n");
}

TEST(Transcript, AllFormsGiveTheSameWords) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : kShort) utf16 += {c, '\0'};
  for (const std::string& text :
       {kShort, utf16, kTable, "\xEF\xBB\xBF" + kTable,
        "My \"story\r\n\r\nEnd (s);Note;WORD;Start (s)\r\n1,5;\"a;\nb\";Whales;1\r\n;;;\r\n1;;grey;0,25"s,
        "\"\"\t\"word\"\t\"start_s\"\t\"end_s\"\r\"1\"\tgrey\t.25\t1\r2\twhales\t 1 \t1.5\t\t\r"s}) {
    EXPECT_EQ(read(text), "grey 0.25-1;whales 1-1.5;") << text;
  }
}

TEST(Transcript, AlignersExportsGiveTheSameWords) {
  for (
      const std::string text :
      {"word,start,end\n<s>,0,0.25\ngrey(2),0.25,1\nwhales,1,1.5\n[NOISE],1.5,2\nsil,2,3\n,,",
       "word,start,end,type\ngrey,0.25,1,word\nwhales,1,1.5,name\n12,,\nand,NA,NA\nthe,2,2",
       "0.250000\t1.000000\tgrey\r\n\\\t100.0\t900.0\r\n1,000000\t1,500000\t\"whales\r\n2\t2\tpoint\r\n",
       "Begin,End,Label,Type,Speaker\n0.25,1,grey,words,a\n1,1.5,whales,words,a\n0.25,0.5,G,phones,a",
       "tmin\ttier\ttext\ttmax\n0.25\twords\tgrey\t1\n0.25\tphrase\tgrey whales\t1.5\n1\twords\twhales\t1.5",
       R"({"text": "", "segments": [{"words": [{"word": " Grey", "start": 0.25, "end": 1}, {"word": "12"}]},
               {"words": [{"word": " whales.", "start": 1, "end": 1.5}, {"word": "5", "start": NaN, "end": null}]},
               {"text": "not aligned", "start": 2, "end": 3, "words": []}]})",
       R"({"words": [{"text": "grey", "start": 0.25, "end": 1}, {"text": "whales", "start": 1, "end": 1.5}]})",
       R"([{"word": "grey", "start": 0.25, "end": 1}, {"word": "whales", "start": 1, "end": 1.5}])",
       R"({"text": "", "chunks": [{"text": " Grey", "timestamp": [0.25, 1]},
               {"text": " whales.", "timestamp": [1, 1.5]}, {"text": " So", "timestamp": [1.5, null]}]})",
       R"({"start": 0, "end": 2, "tiers": {"phones": {"type": "interval", "entries": [[0.25, 0.5, "G"]]},
               "words": {"type": "interval", "entries": [[0.25, 1, "grey"], [1, 1.5, "whales"]]}}})",
       R"("Praat chronological TextGrid text file" 0 2 ! Time domain.
              2 "TextTier" "beats" 0 2 "IntervalTier" "words" 0 2
              2 0.25 1 "grey" 1 0.5 "x" 2 1 1.5 "whales")"}) {
    EXPECT_EQ(read(text), "grey 0.25-1;whales 1-1.5;") << text;
  }
}

TEST(Transcript, PraatsCodesAreLetters) {
  EXPECT_EQ(word_of_label(R"(F\a"hre)"), "fähre");
  EXPECT_EQ(word_of_label(R"(\E't\e')"), "été");
  EXPECT_EQ(word_of_label(R"(Stra\sse,)"), "straße");
  EXPECT_EQ(word_of_label(R"(\Aor(3))"), "år");
  EXPECT_EQ(word_of_label(R"(u\:^ber)"), "über");
  EXPECT_EQ(word_of_label("noise"), "noise");
}

TEST(Transcript, ExportsThatCannotBeUsedAreNamed) {
  EXPECT_THAT([] { read(R"({"segments": [{"text": "grey whales", "start": 0, "end": 1}]})"); },
              refuses("story", "--word_timestamps"));
  EXPECT_THAT([] { read(R"({"words": [{"word": "grey", "start": "0:01"}]})"); }, refuses("story", "number"));
  EXPECT_THAT([] { read("{\"words\": [\n"); }, refuses("story", "line 2"));
  EXPECT_THAT([] { read("0\t1\tgrey\n1 2 whales"); }, refuses("story:2", "tabs"));
  EXPECT_THAT([] { read("0\t0\tgrey\n1\t1\twhales"); }, refuses("story", "no words that last"));
  EXPECT_THAT([] { read("\"Praat chronological TextGrid text file\" 0 2 0 1 0 1 \"a\""); },
              refuses("no tier 1"));
  EXPECT_THAT([] { read("Once upon a time."); }, refuses("story", "TextGrid", "Audacity", "Whisper"));
  const std::string talkers = "Begin,End,Label,Type,Speaker\n0,1,grey,words,Ann\n0,1,oven,words,Bob";
  EXPECT_THAT([&] { read(talkers); }, refuses("Ann - words", "Bob - words"));
  EXPECT_EQ(read(talkers, "Bob - words"), "oven 0-1;");
}

TEST(Transcript, FaultsAreNamed) {
  EXPECT_THAT([] { read(kShort, "phones"); }, refuses("story", "no interval tier called 'phones'", "Words"));
  EXPECT_THAT([] { read(kShort.substr(0, kShort.size() - 10)); }, refuses("story:6", "ends before"));
  EXPECT_THAT([] { read(kShort + "1.5 2 \"more\""); }, refuses("story:7", "past the sizes"));
  EXPECT_THAT([] { read("word,start_s\n"); }, refuses("no column named end_s"));
  EXPECT_THAT([] { read("word,word,start_s,end_s\na,b,0,1"); }, refuses("two columns named word"));
  EXPECT_THAT([] { read(kTable + "swim,1,5,2,0"); }, refuses("story:4", "5 cells"));
  EXPECT_THAT([] { read(kTable + "swim,\"1,500\",2"); }, refuses("story:4", "1,500", "decimal mark"));
  EXPECT_THAT([] { read(kTable + "swim,0:02,3"); }, refuses("story:4", "start_s is '0:02'"));
  EXPECT_THAT([] { read(kTable + "swim,3,2\nfar,4,3\nout,5,4"); },
              refuses("story:4", "'swim' runs from 3 to 2"));
  EXPECT_THAT([] { read(kTable + "whales,1,1.5\nwhales,1,1.5\nwhales,1,1.5"); },
              refuses("story:4", "line 3", "3 of 5"));
  EXPECT_THAT([] { read(kTable + "\"far,2,3\naway\",3,4"); }, refuses("story:4", "stray quote"));
  EXPECT_THAT([] { read(kTable + "caf\xE9,2,3"); }, refuses("story:4", "UTF-8"));
  EXPECT_THAT(
      [] {
        Transcript transcript = parse_transcript(kTable, "story");
        fit_within(transcript, 0.4, "one.wav");
      },
      refuses("story:3", "'whales'", "one.wav"));
}

TEST(Transcript, AFewWordsMayRunFarPastTheSoundButNotMany) {
  Transcript few = parse_transcript(kTable + "thank,3,4\nyou,4,5", "story");
  fit_within(few, 2, "one.wav");
  EXPECT_EQ(few.words.size(), 2);
  Transcript many = parse_transcript(kTable + "swim,3,4\nfar,4,5\nout,5,6", "story");
  EXPECT_THAT([&] { fit_within(many, 2, "one.wav"); }, refuses("story:6", "'out'", "one.wav"));
}

TEST(Transcript, RandomWordsSurviveEveryForm) {
  Random random(RandomKey(1));
  for (int round = 0; round < 300; ++round) {
    const char separator = ",;\t"[random.below(3)];
    const size_t count = 1 + random.below(8);
    std::string expected;
    std::string table = fmt::format("end_s{0}word{0}start_s\n", separator);
    std::string grid =
        fmt::format("\"ooTextFile\" \"TextGrid\" 0 9 <exists> 1 \"IntervalTier\" \"\" 0 9 {}\n", count);
    for (size_t i = 0; i < count; ++i) {
      const double start = static_cast<double>(i) + random.uniform() / 2;
      const char inner = ",;\t !=[\""[random.below(8)];
      const std::string quoted = fmt::format("\"a{}{}7\"", inner, inner == '"' ? "\"" : "");
      expected += fmt::format("a{}7 {}-{};", inner, start, i + 1);
      table += fmt::format("{1}{0}{2}{0}{3}\n", separator, i + 1, quoted, start);
      grid += fmt::format("intervals [{0}]:\nxmin={1}\nxmax = {0}\ntext = {2}\n", i + 1, start, quoted);
    }
    ASSERT_EQ(read(table), expected);
    ASSERT_EQ(read(grid), expected);
  }
}

TEST(Transcript, DamagedFilesAreReadInOrderOrRefused) {
  Random random(RandomKey(2));
  int refused = 0;
  for (int round = 0; round < 4000; ++round) {
    try {
      const auto words =
          parse_transcript(decode_text(test::damage(round % 2 == 0 ? kShort : kTable, random), "story"),
                           "story")
              .words;
      ASSERT_TRUE(std::ranges::is_sorted(words, {}, &Interval::start_s));
      for (const Interval& word : words)
        ASSERT_TRUE(word.start_s >= 0 && word.end_s > word.start_s && !word.text.empty());
    } catch (const UserError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("story"));
      ++refused;
    }
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(1000), testing::Lt(3900)));
}

TEST(Transcript, OtherToolsTextGridsAreRead) {
  if (test::test_data().empty()) GTEST_SKIP() << "COCKTAIL_TEST_DATA is not set";
  const std::filesystem::path folder = test::test_data() / "textgrids";
  int files = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    const std::string text = read_text(path);
    for (const Tier& tier : parse_textgrid(text, path)) {
      if (tier.name == "notes") continue;
      EXPECT_THAT(read(text, tier.name), testing::Not(testing::IsEmpty())) << path;
    }
    ++files;
  }
  EXPECT_EQ(files, 14);
  const std::string plain = read(read_text(folder / "rpraat_H.TextGrid"));
  for (const auto* name :
       {"rpraat_H_UTF16.TextGrid", "rpraat_H_short.TextGrid", "rpraat_H_short_UTF16.TextGrid"}) {
    EXPECT_EQ(read(read_text(folder / name)), plain);
  }
  EXPECT_THAT(read(read_text(folder / "praatio_mary.TextGrid")), testing::StartsWith("mary 0.315"));
}

StoryPair two_stories() {
  return {parse_transcript(kTable + "grey,2,3\nsouth,3,4\ncoast,4,5\nsea,5,6", "one"),
          parse_transcript("word,start_s,end_s\nbread,0,1\nsouth,1,2\noven,2,3", "two")};
}

TEST(Checklist, FindsEachWordsStoryAndOccurrences) {
  const auto words = find_listed({"foil", "grey", "oven", "whale"}, two_stories(), 0);
  ASSERT_EQ(words.size(), 2);
  EXPECT_EQ(std::tuple(words[0].item, words[0].story, words[0].occurrences.size()), std::tuple(1, 1, 2));
  EXPECT_EQ(std::tuple(words[1].item, words[1].story, words[1].occurrences.size()), std::tuple(2, 2, 1));
  EXPECT_THAT([] { find_listed({"south"}, two_stories(), 0); }, refuses("one", "'south'", "two"));
}

TEST(Checklist, DrawsOnlyUsableWords) {
  EXPECT_THAT(draw_checklist(two_stories(), 2, 1, RandomKey(1)),
              testing::ElementsAre("bread", "coast", "oven", "whales"));
  EXPECT_THAT([] { draw_checklist(two_stories(), 3, 2, RandomKey(1)); }, refuses("two", "has 2 words"));
}

}  // namespace
}  // namespace cocktail::words
