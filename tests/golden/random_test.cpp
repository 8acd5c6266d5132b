// Every result rests on these streams. Changing one calls for a new revision of every task that draws from
// it.
#include "core/random.hpp"

#include "support/helpers.hpp"

namespace cocktail {
namespace {

using testing::ElementsAre;

TEST(GoldenRandom, Keys) {
  EXPECT_EQ(RandomKey(1).child("weights").value(), 7706470275882013025U);
  EXPECT_EQ(RandomKey(1).child("train").child("epoch", 7).value(), 3079205696989014246U);
}

TEST(GoldenRandom, Draws) {
  Random random(RandomKey(1));
  EXPECT_EQ(random.bits(), 14229418859774813876U);
  EXPECT_EQ(random.uniform(), 0.08767389452265228);
  EXPECT_EQ(random.below(1'000'000), 193156);
  // The last bits of log and cos depend on the C library.
  EXPECT_NEAR(random.normal(), -1.3482054277287265, 1e-14);
  EXPECT_NEAR(random.normal(), -0.8942347008544685, 1e-14);
}

TEST(GoldenRandom, Shuffles) {
  EXPECT_THAT(shuffled_indices(10, RandomKey(1)), ElementsAre(9, 8, 6, 2, 5, 3, 4, 1, 0, 7));
}

}  // namespace
}  // namespace cocktail
