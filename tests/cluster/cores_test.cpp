#include "cluster/cores.hpp"

#include <gmock/gmock.h>

namespace cocktail::cluster {
namespace {

TEST(Cores, RanksDivideTheSetThatTheyShare) {
  EXPECT_THAT(divide_cores({{"a", 5}, {"b", 4}, {"a", 5}}), testing::ElementsAre(3, 4, 2));
}

TEST(Cores, EveryRankGetsOneEvenIfThereAreTooFew) {
  EXPECT_THAT(divide_cores({{"a", 2}, {"a", 2}, {"a", 2}}), testing::ElementsAre(1, 1, 1));
}

}  // namespace
}  // namespace cocktail::cluster
