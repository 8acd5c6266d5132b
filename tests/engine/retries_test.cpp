#include "engine/retries.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <set>

namespace cocktail::engine {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Outcome {
  int done = 0;
  int failed = 0;
  std::vector<Assignment> failures;
  std::set<int> retired;
};

/// Runs independent tasks on one-core ranks, on these nodes. A failure comes at once, and a success only when
/// nothing else can happen, so that a bad rank is always free.
Outcome play(int tasks, const std::vector<int>& nodes, const std::function<bool(Assignment)>& fails) {
  TaskGraph graph;
  for (int i = 0; i < tasks; ++i) graph.add({.kind = "test", .settings = Fingerprint().add("i", i)});
  std::vector<Capacity> ranks(nodes.size());
  for (size_t rank = 0; rank < nodes.size(); ++rank) ranks[rank].node = nodes[rank];
  Scheduler scheduler(graph, std::vector<bool>(tasks), ranks);
  Retries retries(graph, scheduler);
  Outcome outcome;
  for (std::deque<Assignment> running;; running.pop_front()) {
    while (const auto next = scheduler.next()) {
      if (fails(*next)) {
        outcome.failures.push_back(*next);
        retries.fail(next->task, next->rank);
      } else {
        running.push_back(*next);
      }
    }
    if (running.empty()) break;
    for (const int rank : retries.finish(running.front().task, running.front().rank))
      outcome.retired.insert(rank);
  }
  outcome.done = scheduler.count(Scheduler::State::kDone);
  outcome.failed = scheduler.count(Scheduler::State::kFailed);
  return outcome;
}

TEST(Retries, ABadRankIsRetiredAfterThreeTasks) {
  const Outcome outcome = play(48, {0, 0, 0}, [](Assignment given) { return given.rank == 1; });
  EXPECT_EQ(outcome.done, 48);
  EXPECT_EQ(outcome.failures.size(), 3);
  EXPECT_THAT(outcome.retired, ElementsAre(1));
}

TEST(Retries, OneGoodRankOfFourIsEnough) {
  for (int good = 0; good < 4; ++good) {
    const Outcome outcome = play(48, {0, 0, 0, 0}, [&](Assignment given) { return given.rank != good; });
    EXPECT_EQ(outcome.done, 48);
    EXPECT_EQ(outcome.retired.size(), 3);
  }
}

TEST(Retries, ATaskLeavesABadNode) {
  const Outcome outcome = play(1, {0, 0, 0, 0, 0, 0, 6}, [](Assignment given) { return given.rank < 6; });
  EXPECT_EQ(outcome.done, 1);
  EXPECT_EQ(outcome.failures.size(), 1);
}

TEST(Retries, BadTasksFailOnAFewRanksAndRetireNone) {
  for (const int ranks : {1, 2, 9}) {
    const Outcome outcome = play(48, std::vector(ranks, 0), [](Assignment given) { return given.task < 20; });
    EXPECT_EQ(outcome.failed, 20);
    EXPECT_EQ(outcome.done, 28);
    EXPECT_EQ(outcome.failures.size(), 20 * std::min(ranks, Retries::kAttempts));
    EXPECT_THAT(outcome.retired, IsEmpty());
  }
}

TEST(Retries, ARankThatFailsNowAndThenIsKept) {
  int turn = 0;
  const Outcome outcome =
      play(100, {0, 0}, [&](Assignment given) { return given.rank == 1 && ++turn % 5 == 0; });
  EXPECT_EQ(outcome.done, 100);
  EXPECT_GT(outcome.failures.size(), Retries::kStrikes);
  EXPECT_THAT(outcome.retired, IsEmpty());
}

TEST(Retries, ARetryOutlivesTheRankThatItWasMeantFor) {
  TaskGraph graph;
  const TaskId task = graph.add({.kind = "test", .resource = Resource::kGpu});
  const Capacity with_gpu{.gpu_streams = 1};
  Scheduler scheduler(graph, {false}, {with_gpu, Capacity{}, with_gpu});
  Retries retries(graph, scheduler);
  const auto next_rank = [&] { return scheduler.next().value_or(Assignment{task, -1}).rank; };
  EXPECT_TRUE(retries.fail(task, next_rank()));
  EXPECT_EQ(next_rank(), 2);
  EXPECT_THAT(scheduler.retire(2), ElementsAre(task));
  scheduler.release(task);
  EXPECT_EQ(next_rank(), 0);
  EXPECT_FALSE(retries.fail(task, 0));
}

}  // namespace
}  // namespace cocktail::engine
