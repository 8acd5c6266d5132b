#include "engine/simulation.hpp"

#include <gtest/gtest.h>

namespace cocktail::engine {
namespace {

TEST(Simulation, GivesTheTimesWorkedOutByHand) {
  // 2 s then 5 s in a chain, beside 4 s and 3 s that need nothing.
  TaskGraph graph;
  std::vector<Cost> costs;
  for (const double seconds : {2, 5, 4, 3}) {
    graph.add({.settings = Fingerprint().add("s", seconds),
               .inputs = {{"first", std::vector<TaskId>(seconds == 5 ? 1 : 0)}},
               .expected_seconds = seconds});
    costs.push_back({.seconds = seconds, .memory_bytes = seconds});
  }
  EXPECT_EQ(simulate(graph, costs, {Capacity{}}).seconds, 14);
  const Forecast two_cores = simulate(graph, costs, {Capacity{.cores = 2}});
  EXPECT_EQ(two_cores.seconds, 7);
  EXPECT_EQ(workload_of(graph, costs).chain_seconds, 7);
  EXPECT_EQ(two_cores.memory_bytes, 9);
}

}  // namespace
}  // namespace cocktail::engine
