#include "cluster/cores.hpp"

#include <gmock/gmock.h>

#include "cluster/launcher.hpp"

namespace cocktail::cluster {
namespace {

TEST(Cores, RanksDivideTheSetThatTheyShare) {
  EXPECT_THAT(divide_cores({{"a", 5}, {"b", 4}, {"a", 5}}), testing::ElementsAre(3, 4, 2));
}

TEST(Cores, EveryRankGetsOneEvenIfThereAreTooFew) {
  EXPECT_THAT(divide_cores({{"a", 2}, {"a", 2}, {"a", 2}}), testing::ElementsAre(1, 1, 1));
}

std::vector<int> gpus_of_four_ranks(int visible) {
  std::vector<int> gpus(4);
  for (int rank = 0; rank < 4; ++rank) gpus[rank] = gpu_of({.rank = 8 + rank, .rank_on_node = rank}, visible);
  return gpus;
}

TEST(Gpus, RanksTakeThoseThatTheySeeInTurn) {
  EXPECT_THAT(gpus_of_four_ranks(1), testing::Each(0));
  EXPECT_THAT(gpus_of_four_ranks(4), testing::ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(gpus_of_four_ranks(2), testing::ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(gpus_of_four_ranks(0), testing::Each(-1));
}

}  // namespace
}  // namespace cocktail::cluster
