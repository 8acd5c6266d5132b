#include "words/foils.hpp"

#include "support/helpers.hpp"
#include "words/answer_key.hpp"

namespace cocktail::words {
namespace {

using test::refuses;
using testing::HasSubstr;
using testing::Optional;

StoryPair stories_with(const std::string& rows) {
  return {parse_transcript("word,start,end\nharbour,0,1\nharbour,1,2\n" + rows, "one"),
          parse_transcript("word,start,end\nbread,0,1", "two")};
}

TEST(Checklist, WordsWithoutTimesOfTheirOwnCanBeNeitherListedNorDrawn) {
  for (const auto& [row, cause] :
       std::map<std::string, std::string>{{"harbour,3,3", "starts and ends at 3"},
                                          {"harbour,,", "lacks a start"},
                                          {"the harbour,2,3", "phrase 'the harbour'"},
                                          {"harbour—then,2,3", "phrase"},
                                          {"harbour,3,2.98", "runs from 3 to 2.98"},
                                          {"harbour,1.97,3", "overlaps the same word on line 3"},
                                          {"harbour,4,5.7", "one.wav lasts 4.00"},
                                          {"harbour,3,4.3", "one.wav lasts 4.00"}}) {
    StoryPair stories = stories_with(row);
    fit_within(stories[0], 4, "one.wav");
    EXPECT_THAT([&] { find_listed({"harbour"}, stories, 0); }, refuses("one:4", "'harbour'", cause));
    EXPECT_EQ(find_listed({"bread"}, stories, 0).size(), 1);
    EXPECT_THAT(drawable_words(stories, 5)[0], testing::Not(testing::Contains("harbour")));
  }
  EXPECT_THAT([] { drawable_words(stories_with("a b,2,3\nc d,3,4\ne f,4,5"), 5); },
              refuses("one", "phrases"));
}

TEST(Foils, NearMissesAreFound) {
  const StoryPair stories =
      stories_with("fähre,2,3\nlight,3,4\nhouse,4,5\nnecessary,5,6\nthe,6,7\ncarried,,");
  const NearMisses near_misses(stories);
  for (const auto& [foil, said] : std::map<std::string, std::string>{{"harbor", "'harbour' in one:2"},
                                                                     {"braed", "'bread' in two:2"},
                                                                     {"faehre", "fähre"},
                                                                     {"lighthouse", "light house"},
                                                                     {"neccesary", "necessary"},
                                                                     {"carrying", "carried"},
                                                                     {"harbour's", "harbour"}}) {
    EXPECT_THAT(near_misses.by_spelling_or_stem(foil), Optional(HasSubstr(said))) << foil;
  }
  for (const char* foil : {"anchor", "barber", "tie"})
    EXPECT_EQ(near_misses.by_spelling(foil), std::nullopt) << foil;
}

TEST(Foils, AShortStemCountsOnlyWithAnInflection) {
  const StoryPair stories =
      stories_with("for,2,3\ncorn,3,4\nlet,4,5\neven,5,6\nrun,6,7\nmothers,7,8\nquickly,8,9");
  const NearMisses near_misses(stories);
  for (const char* foil : {"forest", "corner", "letter", "evening", "moth", "fork"})
    EXPECT_EQ(near_misses.by_spelling_or_stem(foil), std::nullopt) << foil;
  for (const char* foil : {"running", "letting", "quick", "evne"})
    EXPECT_NE(near_misses.by_spelling_or_stem(foil), std::nullopt) << foil;
}

TEST(Foils, NearSpellingsOfAListedWordAreFound) {
  const StoryPair stories = stories_with("harbor,2,3\nharbours,3,4\narbour,4,5");
  EXPECT_THAT(NearMisses(stories).of_listed("harbour", {"arbour", "harbour"}),
              testing::ElementsAre(testing::Pair("harbor", "'harbor' in one:4")));
  EXPECT_TRUE(is_plain_misspelling("printing", "printting"));
  EXPECT_TRUE(is_plain_misspelling("withhold", "withold"));
  for (const auto& [a, b] : std::map<std::string, std::string>{{"desert", "dessert"},
                                                               {"staring", "starring"},
                                                               {"princes", "princess"},
                                                               {"painting", "printing"},
                                                               {"harbour", "harbour"}}) {
    EXPECT_FALSE(is_plain_misspelling(a, b)) << a;
  }
}

TEST(Foils, AWordOfAnotherTierIsANearMiss) {
  const Transcript story = parse_transcript(R"("ooTextFile" "TextGrid" 0 1 2
      "IntervalTier" "words" 0 1 1 0 1 "<unk>" "IntervalTier" "text" 0 1 1 0 1 "From Candia.")",
                                            "one");
  const StoryPair stories = {story, story};
  EXPECT_THAT(NearMisses(stories).by_spelling("candia"), Optional(HasSubstr("tier 'text' of one")));
}

TEST(AnswerKey, AnswersAndStoriesAreHeldToIt) {
  const AnswerKey key("word,story,occurrences\nHarbour,1,2\nbread,2,1\nanchor,foil,0", "key");
  EXPECT_NO_THROW(key.check_answers({"anchor", "bread", "harbour"}, "answers"));
  EXPECT_THAT([&] { key.check_answers({"anchor", "bread", "harbor"}, "answers"); },
              refuses("answers", "'harbor'", "did you mean 'harbour'"));
  EXPECT_THAT([&] { key.check_answers({"anchor", "harbour"}, "answers"); }, refuses("'bread'", "key:3"));

  const StoryPair stories = stories_with("");
  EXPECT_NO_THROW(key.check_stories(stories));
  EXPECT_THAT([&] { key.check_stories({stories[1], stories[0]}); }, refuses("key:3", "order of the stories"));
  EXPECT_THAT([&] { key.check_stories(stories_with("harbour,2,3")); }, refuses("key:2", "holds it 3 time"));
  EXPECT_THAT([&] { key.check_stories(stories_with("anchor,2,3")); }, refuses("key:4", "is a foil"));
  EXPECT_FALSE(AnswerKey::is_one("word\nharbour"));
}

}  // namespace
}  // namespace cocktail::words
