#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "support/helpers.hpp"

namespace cocktail {
namespace {

TEST(Hash, MatchesThePublishedXxh3OfNothing) {
  EXPECT_EQ(hash_bytes(""), "99aa06d3014798d86001c324468d497f");
}

TEST(Hash, OfAFileIsThatOfItsBytes) {
  const TemporaryFolder folder;
  const std::string bytes(700'001, 'x');
  write_file(folder / "a", bytes);
  EXPECT_EQ(hash_file(folder / "a"), hash_bytes(bytes));
  EXPECT_THAT([&] { hash_file(folder / "b"); }, test::refuses("/b", "No such file"));
}

TEST(Fingerprint, KeepsFieldsApart) {
  EXPECT_NE(Fingerprint().add("a", "1;b=2").hash(), Fingerprint().add("a", 1).add("b", 2).hash());
  EXPECT_EQ(Fingerprint().add("a", 1e-3).hash(), Fingerprint().add("a", 0.001).hash());
}

TEST(AtomicFile, LeavesNothingUnlessCommitted) {
  const TemporaryFolder folder;
  std::ofstream(AtomicFile(folder / "a").draft()) << "half";
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Random, KeysDependOnNameAndIndex) {
  const RandomKey key(1);
  EXPECT_EQ(key.child("a", 2).value(), RandomKey(1).child("a", 2).value());
  EXPECT_NE(key.child("a", 2).value(), key.child("a", 3).value());
  EXPECT_NE(key.child("a").child("b").value(), key.child("b").child("a").value());
}

TEST(Random, NormalHasTheMomentsOfAGaussian) {
  Random random(RandomKey(3));
  constexpr int kDraws = 200'000;
  std::array<double, 4> moments{};
  for (int i = 0; i < kDraws; ++i) {
    const double x = random.normal();
    for (int power = 1; power <= 4; ++power) moments[power - 1] += std::pow(x, power) / kDraws;
  }
  EXPECT_THAT(moments, testing::ElementsAre(testing::DoubleNear(0, 0.01), testing::DoubleNear(1, 0.015),
                                            testing::DoubleNear(0, 0.04), testing::DoubleNear(3, 0.1)));
}

TEST(Random, AllOrdersAreEquallyLikely) {
  std::map<std::vector<int64_t>, int> counts;
  for (int i = 0; i < 24'000; ++i) ++counts[shuffled_indices(4, RandomKey(i))];
  ASSERT_EQ(counts.size(), 24);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 130);
}

TEST(ThreadPool, MakesEachCallOnceOnAnyNumberOfThreads) {
  ThreadPool pool;
  for (int loop = 0; loop < 2000; ++loop) {
    const int threads = 1 + loop % 5;
    std::vector<int> calls(loop % 13);
    pool.run(calls.size(), threads,
             [&](size_t index, int thread) { calls[index] += thread < threads ? 1 : 100; });
    ASSERT_THAT(calls, testing::Each(1));
  }
}

TEST(ThreadPool, RethrowsTheFirstFailure) {
  const auto body = [](size_t index, int) {
    if (index >= 3) throw UserError(std::to_string(index), "planted");
  };
  EXPECT_THAT([&] { ThreadPool().run(8, 2, body); }, test::refuses("3: planted"));
}

TEST(Text, NaturalOrderReadsNumbers) {
  std::vector<std::string> names = {"b", "a10", "a2x", "a2", "a02", "a1"};
  std::ranges::sort(names, natural_less);
  EXPECT_THAT(names, testing::ElementsAre("a1", "a02", "a2", "a2x", "a10", "b"));
}

TEST(Text, SuggestsOnlyNearWords) {
  EXPECT_EQ(suggest("bacth", {"batch", "steps"}), "did you mean 'batch'?");
  EXPECT_EQ(suggest("colour", {"batch", "steps"}), "use one of batch, steps");
}

TEST(Text, FormatsDurations) {
  EXPECT_EQ(format_duration(59.6), "1m00s");
  EXPECT_EQ(format_duration(7500), "2h05m");
}

}  // namespace
}  // namespace cocktail
