#pragma once

#include <map>
#include <vector>

#include "engine/scheduler.hpp"

namespace cocktail::engine {

/// Tells a bad task from a bad rank, by trying a failed task on other ranks.
///
/// Each failure counts against its rank. If the task fails wherever it is tried, the task was at fault and
/// the count is withdrawn. If it succeeds elsewhere, the count stands until the rank finishes a task of the
/// same Resource. A rank with kStrikes against it gets no new tasks, and is retired once they all stand.
class Retries {
 public:
  static constexpr int kStrikes = 3;
  /// The most ranks that try one task.
  static constexpr int kAttempts = 4;

  Retries(const TaskGraph& graph, Scheduler& scheduler);

  /// Tells the scheduler to run the task again elsewhere, and returns true; or that it has failed for good.
  bool fail(TaskId task, int rank);
  /// Tells the scheduler that the task has failed for good.
  void give_up(TaskId task);
  /// Tells the scheduler that the task is done. Returns the ranks that this has retired.
  std::vector<int> finish(TaskId task, int rank);

 private:
  /// The ranks that have not tried the task and are least likely to share the fault of those that have.
  std::vector<int> best_ranks(TaskId task) const;
  /// Forgets the task's failures, and returns the ranks that had them.
  std::vector<int> close(TaskId task);
  int strikes(int rank) const { return open_[rank] + static_cast<int>(standing_[rank].size()); }
  void hold_if_suspect(int rank) { scheduler_.hold(rank, strikes(rank) >= kStrikes); }

  const TaskGraph& graph_;
  Scheduler& scheduler_;
  /// The ranks on which each task has failed, while it is being tried again.
  std::map<TaskId, std::vector<int>> failed_on_;
  /// For each rank, how many of its failures are being tried again,
  std::vector<int> open_;
  /// and the Resource of each that then succeeded.
  std::vector<std::vector<Resource>> standing_;
};

}  // namespace cocktail::engine
