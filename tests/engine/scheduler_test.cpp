#include "engine/scheduler.hpp"

#include <gmock/gmock.h>

namespace cocktail::engine {
namespace {

using testing::ElementsAre;
using testing::Pair;

TaskId add(TaskGraph& graph, double seconds, std::vector<TaskId> needs = {},
           Resource resource = Resource::kCore) {
  return graph.add({.kind = "test",
                    .settings = Fingerprint().add("index", graph.size()),
                    .inputs = {{"earlier", std::move(needs)}},
                    .expected_seconds = seconds,
                    .resource = resource});
}

std::vector<std::pair<TaskId, int>> start_all(Scheduler& scheduler) {
  std::vector<std::pair<TaskId, int>> started;
  while (const auto next = scheduler.next()) started.emplace_back(next->task, next->rank);
  return started;
}

TEST(TaskGraph, KeysFollowSettingsRevisionAndNeedsButNotNames) {
  TaskGraph graph;
  const TaskId a = graph.add({.name = "a", .kind = "k"});
  EXPECT_EQ(graph.add({.name = "b", .kind = "k"}), a);
  EXPECT_NE(graph.add({.kind = "k", .revision = 2}), a);
  EXPECT_NE(graph.add({.kind = "k", .settings = Fingerprint().add("x", 1)}), a);
  EXPECT_NE(graph.add({.kind = "k", .inputs = {{"a", {1}}}}),
            graph.add({.kind = "k", .inputs = {{"a", {2}}}}));
}

TEST(Scheduler, StartsTheLongestChainFirst) {
  TaskGraph graph;
  const TaskId alone = add(graph, 5);
  const TaskId head = add(graph, 1);
  const TaskId tail = add(graph, 10, {head});
  Scheduler scheduler(graph, std::vector<bool>(3), {Capacity{}});
  EXPECT_THAT(start_all(scheduler), ElementsAre(Pair(head, 0)));
  scheduler.finish(head);
  EXPECT_THAT(start_all(scheduler), ElementsAre(Pair(tail, 0)));
  scheduler.finish(tail);
  EXPECT_THAT(start_all(scheduler), ElementsAre(Pair(alone, 0)));
}

TEST(Scheduler, GpuTasksGoToRanksWithAGpu) {
  TaskGraph graph;
  for (int i = 0; i < 3; ++i) add(graph, 1, {}, Resource::kGpu);
  Scheduler scheduler(graph, std::vector<bool>(3), {Capacity{}, Capacity{.gpu_streams = 2}});
  EXPECT_THAT(start_all(scheduler), ElementsAre(Pair(0, 1), Pair(1, 1)));
}

TEST(Scheduler, ALoneTrainingTaskGetsTheCoresOfIdleRanks) {
  TaskGraph graph;
  add(graph, 9, {}, Resource::kSpareCores);
  const TaskId small = add(graph, 1);
  const Capacity half{.cores = 1, .pool = 0, .pool_cores = 2};
  Scheduler scheduler(graph, std::vector<bool>(2), {half, half});
  EXPECT_THAT(start_all(scheduler), ElementsAre(Pair(0, 0), Pair(small, 1)));
  EXPECT_EQ(scheduler.spare_cores(0), 1);
  scheduler.finish(small);
  EXPECT_EQ(scheduler.spare_cores(0), 2);
}

}  // namespace
}  // namespace cocktail::engine
