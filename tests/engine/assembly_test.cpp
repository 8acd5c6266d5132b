#include "engine/assembly.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace cocktail::engine {
namespace {

using store::Dataset;
using testing::ElementsAre;
using testing::IsNan;
using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

TEST(Assembly, PartsLieAtTheirPlacesAndGapsAreNan) {
  const auto block = [](const Numbers& values) {
    return Dataset().array("x", values, {{"trial", values.size()}});
  };
  const Dataset whole = assemble_parts({{Dataset().scale("pair", Texts{"p", "q"}), {}},
                                        {block({1, 2}), {.added = {{"pair", 0}}}},
                                        {block({3}), {.offsets = {{"trial", 2}}, .added = {{"pair", 1}}}}});
  EXPECT_THAT(whole.values<double>("x"), ElementsAre(1, IsNan(), 2, IsNan(), IsNan(), 3));
  EXPECT_THAT(whole.values<int64_t>("trial"), ElementsAre(0, 1, 2));
  EXPECT_EQ(whole.mean("x", {{"pair", 0}}), 1.5);
}

TEST(Assembly, AnArrayGainsOnlyTheAxesThatItDependsOn) {
  const std::vector<Axis> grid = {{"rate", "a.rate", Numbers{0.1, 0.2}}, {"kind", "a.kind", Texts{"u", "v"}}};
  std::vector<Dataset> points;
  for (const double value : {1, 2, 3, 4})
    points.push_back(Dataset()
                         .array("both", Numbers{value}, {})
                         .array("one", Numbers{value}, {})
                         .array("neither", Numbers{7}, {}));
  const Dataset whole = stack_points(
      grid, points, {{"both", {"a", "b", "c", "d"}}, {"one", {"a", "a", "b", "b"}}, {"neither", Texts(4)}});
  EXPECT_THAT(whole.values<double>("both"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(whole.arrays.at("one").dimensions, ElementsAre(store::Dimension{"rate", 2}));
  EXPECT_THAT(whole.values<double>("one"), ElementsAre(1, 3));
  EXPECT_TRUE(whole.arrays.at("neither").dimensions.empty());
}

TEST(Assembly, ScalesThatDifferAreJoinedByLabel) {
  const auto point = [](const Texts& words, const std::vector<int64_t>& counts) {
    return Dataset().scale("word", words).array("count", counts, {{"word", words.size()}});
  };
  const std::vector<Axis> grid = {{"size", "a.size", Numbers{1, 2}}};
  const Dataset whole = stack_points(grid, {point({"sea", "sea"}, {1, 2}), point({"air", "sea"}, {3, 4})},
                                     {{"count", {"a", "b"}}});
  EXPECT_THAT(whole.values<std::string>("word"), ElementsAre("sea", "sea", "air"));
  EXPECT_THAT(whole.values<double>("count"), ElementsAre(1, 4, 2, IsNan(), IsNan(), 3));
}

}  // namespace
}  // namespace cocktail::engine
