#include "config/setting.hpp"

#include "core/files.hpp"
#include "support/helpers.hpp"

namespace cocktail::config {
namespace {

using test::refuses;
using testing::ElementsAre;

TEST(Setting, RefusesUnknownAndRepeatedKeysByLine) {
  EXPECT_THAT([] { Setting::parse("a:\n  x: 1\n  bacth: 2")["a"].allow({"x", "batch"}); },
              refuses("sweep.yaml:3", "a.bacth", "did you mean 'batch'"));
  EXPECT_THAT([] { Setting::parse("a: 1\nb: 2\na: 3"); }, refuses("sweep.yaml:3", "'a'", "sweep.yaml:1"));
}

TEST(Setting, RefusesValuesOfTheWrongType) {
  const Setting root = Setting::parse("a: 2.5\nb: [1]\nc:\nd: nan\ne: 11");
  EXPECT_THAT([&] { root["a"].integer({0, 10}); }, refuses(":1", "'2.5'", "whole number from 0 to 10"));
  EXPECT_THAT([&] { root["b"].number({0, 10}); }, refuses(":2", "a list"));
  EXPECT_THAT([&] { root["c"].number({0, 10}, 1); }, refuses(":3", "empty"));
  EXPECT_THAT([&] { root["d"].number({0, 10}); }, refuses("'nan'"));
  EXPECT_THAT([&] { root["e"].integer({0, 10}); }, refuses("'11'"));
  EXPECT_THAT([&] { root["f"].integer({0, 10}); }, refuses("f is missing"));
  EXPECT_THAT([&] { root["a"].allow({}); }, refuses("key: value"));
}

TEST(Setting, ReadsNumbersHoweverSpelled) {
  const Setting root = Setting::parse(
      "\xEF\xBB\xBF"
      "a: 1e-3\r\nb: 1e4\r\nc: +2\r\n");
  EXPECT_EQ(root["a"].number({0, 1}), 0.001);
  EXPECT_EQ(root["b"].integer({0, 10000}), 10000);
  EXPECT_EQ(root["c"].integer({0, 9}), 2);
}

TEST(Setting, AxesAreValuesListsOrSteps) {
  const Setting root = Setting::parse("a: 3\nb: [2, 1]\nc: {from: 0, to: 0.3, step: 0.1}\nd: [1, 1]");
  EXPECT_THAT(root["a"].integer_axis({0, 9}, "1"), ElementsAre(3));
  EXPECT_THAT(root["b"].axis({0, 9}, "1"), ElementsAre(1, 2));
  EXPECT_THAT(root["c"].axis({0, 9}, "1"), ElementsAre(0, 0.1, 0.2, 0.3));
  EXPECT_THAT(root["e"].axis({0, 9}, "[4, 6]"), ElementsAre(4, 6));
  EXPECT_THAT([&] { root["d"].axis({0, 9}, "1"); }, refuses("twice"));
  EXPECT_THAT([&] { root["c"].integer_axis({0, 9}, "1"); }, refuses("0.1", "whole"));
}

TEST(Setting, OverridesReplaceAddAndRemove) {
  const Setting root = Setting::parse("a: &x {n: 1}\nb: *x\nc: {<<: *x, m: 2}\nd: 4", "sweep.yaml",
                                      {"a.n=5", "e.f=[1, 2]", "d=null", "g=x #1: y"});
  EXPECT_EQ(root["a"]["n"].text(), "5");
  EXPECT_EQ(root["b"]["n"].text(), "1");
  EXPECT_EQ(root["c"]["n"].text(), "1");
  EXPECT_FALSE(root["d"].given());
  EXPECT_EQ(root["e"]["f"].items().size(), 2);
  EXPECT_EQ(root["g"].text(), "x #1: y");
  EXPECT_THAT([] { Setting::parse("", "sweep.yaml", {"seed"}); }, refuses("KEY=VALUE"));
}

TEST(Setting, PathsStartFromTheFileOrTheWorkingDirectory) {
  const TemporaryFolder folder;
  write_file(folder / "s.yaml", "a: s.yaml\nc: nowhere");
  const Setting root = Setting::load(folder / "s.yaml", {"b=."});
  EXPECT_TRUE(std::filesystem::equivalent(root["a"].path(), folder / "s.yaml"));
  EXPECT_EQ(root["b"].path(), std::filesystem::current_path());
  EXPECT_THAT([&] { root["c"].path(); }, refuses("s.yaml:2", "nowhere", "No such file"));
}

TEST(Setting, TheResolvedSweepHoldsTheDefaultsUsed) {
  const Setting root = Setting::parse("a: 1");
  root["b"]["c"].integer({0, 9}, 7);
  EXPECT_FALSE(root["unused"].given());
  EXPECT_EQ(root.resolved(), "a: 1\nb:\n  c: 7\n");
}

TEST(Setting, MergesListsOfMapsFirstToLast) {
  const Setting root = Setting::parse("a: &a {x: 1}\nb: &b {x: 2, y: 2}\nc: {<<: [*a, *b]}");
  EXPECT_EQ(root["c"].resolved(), "x: 1\ny: 2\n");
}

TEST(Setting, RefusesLaterDocuments) {
  EXPECT_THAT([] { Setting::parse("a: 1\n---\n---\nb: 2"); }, refuses("sweep.yaml:4", "'---'"));
}

TEST(Setting, RefusesEndlessAliases) {
  EXPECT_THAT([] { Setting::parse("a: &a [*a]"); }, refuses("nest"));
}

}  // namespace
}  // namespace cocktail::config
