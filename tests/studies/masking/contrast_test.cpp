#include "studies/masking/answers/contrast.hpp"

#include <gtest/gtest.h>

namespace cocktail::masking {
namespace {

/// Four listeners who agree on every word hear two stimuli under opposite tasks, `sheets` times each.
Contrast contrast_with(const std::array<int, 4>& sheets_each) {
  constexpr size_t kWordsEach = 8;
  Random random(RandomKey(1));
  std::vector<words::ListedWord> words;
  std::vector<double> overlap;
  for (size_t word = 0; word < 2 * kWordsEach; ++word) {
    words.push_back({.stimulus = word / kWordsEach, .item = word % kWordsEach, .occurrences = {{}}});
    overlap.push_back(random.uniform());
  }
  std::vector<words::Sheet> sheets;
  for (size_t listener = 0; listener < 4; ++listener) {
    const std::string name = std::to_string(listener);
    sheets.insert(sheets.end(), sheets_each[listener],
                  {name, "a", listener % 2, 0, {1, 1, 0, 1, 0, 0, 1, 1}});
    sheets.insert(sheets.end(), sheets_each[listener],
                  {name, "b", 1 - listener % 2, 0, {0, 1, 1, 0, 1, 0, 0, 1}});
  }
  return contrast({"a", "b"}, words, sheets, overlap, {}, 500, RandomKey(2));
}

TEST(Contrast, MixedProtocolsAddNoNoiseOfTheirOwn) {
  const Contrast even = contrast_with({2, 2, 2, 2});
  const Contrast mixed = contrast_with({3, 3, 1, 1});
  EXPECT_LT(even.interval.low, even.interval.high);
  EXPECT_NEAR(mixed.interval.low, even.interval.low, 1e-12);
  EXPECT_NEAR(mixed.interval.high, even.interval.high, 1e-12);
}

}  // namespace
}  // namespace cocktail::masking
