#include "config/section.hpp"

#include "support/helpers.hpp"

namespace cocktail::config {
namespace {

using test::refuses;
using testing::ElementsAre;

struct Inner : Section {
  double rate = number("rate", {0, 1}, 0.5, {"train"});
  int64_t size = integer("size", {1, 9}, 1, {"train", "test"});
};

struct Outer : Section {
  std::string kind = choice("kind", {"a", "b"}, "a", {"test"});
  int64_t size = integer("size", {1, 9}, 1);
  int64_t repeats = count("repeats", {1, 9}, 1);
  Inner inner = section<Inner>("inner");
};

struct Expanded {
  explicit Expanded(const std::string& yaml) {
    const Setting study = Setting::parse("study: " + yaml)["study"];
    const Grid grid(study, 12, [&](Grid& point) { points.push_back(read<Outer>(study, point)); });
    for (const Axis& axis : grid.axes()) names.push_back(axis.name);
  }

  std::vector<Outer> points;
  std::vector<std::string> names;
};

TEST(Section, ListsAndRangesMakeAGridOfSingleValues) {
  const Expanded grid("{kind: [b, a], size: [3], inner: {rate: {from: 0, to: 1, points: 3}}}");
  EXPECT_THAT(grid.names, ElementsAre("kind", "rate"));
  std::vector<std::string> values;
  values.reserve(grid.points.size());
  for (const Outer& point : grid.points)
    values.push_back(fmt::format("{} {} {}", point.kind, point.size, point.inner.rate));
  EXPECT_THAT(values, ElementsAre("b 3 0", "b 3 0.5", "b 3 1", "a 3 0", "a 3 0.5", "a 3 1"));
}

TEST(Section, AValueEntersOnlyTheKeysThatItIsDeclaredFor) {
  const Expanded grid("{inner: {rate: [0.1, 0.2]}}");
  const auto same = [&](const char* task) {
    return grid.points[0].key_for(task).hash() == grid.points[1].key_for(task).hash();
  };
  EXPECT_FALSE(same("train"));
  EXPECT_TRUE(same("test"));
  EXPECT_EQ(grid.points[0].key_for("train").hash(),
            Expanded("{inner: {rate: 1e-1}}").points[0].key_for("train").hash());
}

TEST(Section, NamesThatClashTakeTheirParents) {
  EXPECT_THAT(Expanded("{size: [1, 2], inner: {size: [1, 2]}}").names,
              ElementsAre("study_size", "inner_size"));
}

TEST(Section, RefusesWhatIsNotDeclared) {
  const auto expanding = [](const char* yaml) { return [=] { return Expanded(yaml); }; };
  EXPECT_THAT(expanding("{inner: {rat: 1}}"), refuses("study.inner.rat", "did you mean 'rate'"));
  EXPECT_THAT(expanding("{repeats: [1, 2]}"), refuses("study.repeats", "a list"));
  EXPECT_THAT(expanding("{size: [1, 10]}"), refuses("study.size[1]", "1 to 9"));
  EXPECT_THAT(expanding("{kind: [a, b], size: {from: 1, to: 7}}"),
              refuses("14 combinations of kind, size", "12"));
}

}  // namespace
}  // namespace cocktail::config
