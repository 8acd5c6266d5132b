#pragma once

#include <array>
#include <map>
#include <optional>
#include <queue>
#include <vector>

#include "cluster/cores.hpp"
#include "engine/task.hpp"

namespace cocktail::engine {

struct Capacity {
  int cores = 1;
  int gpu_streams = 0;
  /// Ranks with the same pool lend each other their idle cores.
  int pool = 0;
  int pool_cores = 1;
  /// The same for all ranks on one host.
  int node = 0;

  bool offers(Resource resource) const { return (resource == Resource::kGpu ? gpu_streams : cores) > 0; }
};

std::vector<Capacity> capacities(const std::vector<cluster::CoreSet>& sets,
                                 const std::vector<int>& gpu_streams);

struct Assignment {
  TaskId task;
  int rank;
};

/// Decides what runs where: on demand, longest remaining chain first. It keeps no clock and sends nothing.
class Scheduler {
 public:
  enum class State { kWaiting, kRunning, kDone, kFailed };

  /// `finished` marks the tasks whose files exist.
  Scheduler(const TaskGraph& graph, const std::vector<bool>& finished, std::vector<Capacity> ranks);

  /// Starts one ready task on the least busy rank that has room, if there is such a pair.
  std::optional<Assignment> next();
  void finish(TaskId task);
  /// Tasks that need it then wait for ever.
  void fail(TaskId task);
  /// Makes a running task ready again.
  void release(TaskId task);
  /// The same, but it goes before other tasks, and only to one of these ranks while any of them is left.
  void retry(TaskId task, std::vector<int> ranks);
  /// While a rank is held, it gets only retries.
  void hold(int rank, bool held) { held_[rank] = held; }
  /// Gives a rank no more tasks, and returns those that it is running.
  std::vector<TaskId> retire(int rank);

  const std::vector<Capacity>& ranks() const { return ranks_; }
  bool is_retired(int rank) const { return ranks_[rank].cores == 0; }
  int count(State state) const { return counts_[static_cast<size_t>(state)]; }
  /// How many threads this rank's Resource::kSpareCores task should use now.
  int spare_cores(int rank) const;

 private:
  static constexpr size_t kResources = 3;
  /// The number of running tasks of each Resource.
  using Load = std::array<int, kResources>;
  /// (chain seconds, -id), so that ties go to the earlier task.
  using Queue = std::priority_queue<std::pair<double, TaskId>>;

  void set_state(TaskId task, State state);
  void make_ready(TaskId task);
  void vacate(TaskId task, State state);
  bool has_room(int rank, Resource resource) const;
  std::optional<Resource> best_resource(int rank) const;
  std::optional<Assignment> next_retry() const;
  Assignment start(Assignment assignment);

  const TaskGraph& graph_;
  std::vector<Capacity> ranks_;
  std::vector<Load> rank_loads_;
  std::vector<Load> pool_loads_;
  std::vector<State> states_;
  std::array<int, 4> counts_{};
  std::vector<int> rank_of_;
  std::vector<int> unmet_;
  std::vector<std::vector<TaskId>> dependents_;
  std::vector<double> chain_seconds_;
  std::array<Queue, kResources> ready_;
  /// The ranks that may run each task that is being tried again. Those tasks are not in `ready_`.
  std::map<TaskId, std::vector<int>> retries_;
  std::vector<bool> held_;
};

}  // namespace cocktail::engine
