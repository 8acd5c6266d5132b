#include "config/setting.hpp"

#include "core/files.hpp"
#include "support/damage.hpp"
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

TEST(Setting, ARangeMayHaveANumberOfPointsOnALogScale) {
  const auto axis = [](const std::string& yaml) { return Setting::parse("a: " + yaml)["a"]; };
  EXPECT_THAT(axis("{from: 1e-4, to: 0.1, points: 4, scale: log}").axis({0, 1}, ""),
              ElementsAre(1e-4, 1e-3, 0.01, 0.1));
  EXPECT_THAT(axis("{from: 1, to: 2, points: 3, scale: log}").axis({0, 9}, ""), ElementsAre(1, 1.41421, 2));
  EXPECT_THAT(axis("{from: -0.1, to: 0.2, points: 4}").axis({-1, 1}, ""), ElementsAre(-0.1, 0, 0.1, 0.2));
  EXPECT_THAT(axis("{from: 10, to: 100, points: 3, scale: log}").integer_axis({0, 100}, ""),
              ElementsAre(10, 32, 100));
  EXPECT_THAT([&] { axis("{from: 0, to: 1, points: 3, scale: log}").axis({0, 1}, ""); },
              refuses("a.from", "above 0"));
  EXPECT_THAT([&] { axis("{from: 0, to: 1, points: 3, step: 1}").axis({0, 1}, ""); }, refuses("either"));
  EXPECT_THAT([&] { axis("{from: 1, to: 2, points: 3}").integer_axis({0, 9}, ""); }, refuses("round to 2"));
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

TEST(Setting, AnOverrideNeverDropsAListOfMaps) {
  const std::string sweep = "a:\n  grids: [{k: 0}, {k: 2}]\n  axis: [1, 2]";
  for (const std::string key : {"a.grids.k=1", "a.grids.0.k=1", "a.grids.k=null"}) {
    EXPECT_THAT([&] { Setting::parse(sweep, "sweep.yaml", {key}); },
                refuses("--set a.grids.", "a.grids is a list (sweep.yaml:2)", "whole list"));
  }
  const Setting root =
      Setting::parse(sweep, "sweep.yaml", {"a.grids={k: 1}", "a.axis.from=3", "a.axis.to=4"});
  EXPECT_EQ(root["a"]["grids"]["k"].text(), "1");
  EXPECT_THAT(root["a"]["axis"].axis({0, 9}, "1"), ElementsAre(3, 4));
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
  EXPECT_THAT([] { Setting::parse("# x\n,a: 1"); }, refuses("sweep.yaml:2", "stray comma"));
}

TEST(Setting, RefusesEndlessAliases) {
  EXPECT_THAT([] { Setting::parse("a: &a [*a]"); }, refuses("nest"));
}

TEST(Setting, RefusesInputPastItsLimits) {
  std::string doubling = "k0: &k0 [1, 1]\n";
  for (int i = 1; i < 30; ++i) doubling += fmt::format("k{0}: &k{0} [*k{1}, *k{1}]\n", i, i - 1);
  EXPECT_THAT([&] { Setting::parse(doubling); }, refuses("100000 values"));
  EXPECT_THAT([] { Setting::parse("a: " + std::string(100'000, '[')); }, refuses("nest 32 deep"));
  std::string path = "a";
  while (path.size() < 100'000) path += ".a";
  EXPECT_THAT([&] { Setting::parse("", "sweep.yaml", {path + "=1"}); }, refuses("nest 32 deep"));
  EXPECT_THAT([] { Setting::parse("a: {from: 0, to: 1, step: 1e-9}")["a"].axis({0, 1}, "0"); },
              refuses("10000 points"));
  const TemporaryFolder folder;
  write_file(folder / "s.yaml", std::string((1 << 20) + 1, ' '));
  EXPECT_THAT([&] { Setting::load(folder / "s.yaml"); }, refuses("s.yaml", "the limit is 1048576"));
}

TEST(Setting, EveryEncodingAndLineEndGivesTheSameSweepAndLines) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::string text = fmt::format("# A comment{0}a:{0}  b: 1{0}  c: x{0}", end);
    std::string utf16 = "\xFE\xFF";
    for (const char c : text) utf16 += {'\0', c};
    for (const std::string& bytes : {text, utf16}) {
      const Setting root = Setting::parse(bytes);
      EXPECT_EQ(root.resolved(), "a:\n  b: 1\n  c: x\n");
      EXPECT_THAT([&] { root["a"]["c"].number({0, 1}); }, refuses("sweep.yaml:4"));
    }
  }
}

TEST(Setting, RandomNumbersSurviveEverySpelling) {
  Random random(RandomKey(5));
  for (int round = 0; round < 300; ++round) {
    const auto thousandths = static_cast<int64_t>(random.below(1000));
    const Setting root = Setting::parse(fmt::format("a: {0}e-3\nb: 0.{0:03}\nc: '+.{0:03}0'", thousandths));
    for (const char* key : {"a", "b", "c"})
      ASSERT_EQ(root[key].number({0, 1}), static_cast<double>(thousandths) / 1000);
  }
}

TEST(Setting, ADamagedSweepIsRefusedOrResolvesToItself) {
  const std::string sweep =
      "seed: 1\na: &x {n: [4, 6], m: {from: 0, to: 2}}\nb:\n  <<: *x\n  c:\n    - 'p q'\n    - 1e-3\n";
  Random random(RandomKey(6));
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string resolved;
    try {
      resolved = Setting::parse(test::damage(sweep, random)).resolved();
    } catch (const UserError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("sweep.yaml"));
      ++refused;
      continue;
    }
    ASSERT_EQ(Setting::parse(resolved).resolved(), resolved);
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(300), testing::Lt(1900)));
}

}  // namespace
}  // namespace cocktail::config
