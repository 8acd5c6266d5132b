#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "cluster/transport.hpp"
#include "engine/context.hpp"

namespace cocktail::engine {

/// Runs the tasks that this rank is given, each on a thread of its own, and tells rank 0 how they fare.
class Worker {
 public:
  /// While `preparing`, a task that fails passes for done. Rank 0 meets its fault again when it plans, and
  /// names it once.
  Worker(const Workspace& workspace, const Placement& placement, cluster::Transport& transport,
         bool preparing = false)
      : workspace_(workspace), placement_(placement), transport_(transport), preparing_(preparing) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Acts on kStart, kThreads and kStop, and ignores other messages.
  void handle(const cluster::Message& message);
  /// Waits up to `patience` for a task to end, then reports. Returns whether one ended.
  bool report(std::chrono::microseconds patience);

 private:
  struct Running {
    TaskControl control;
    std::jthread thread;
  };

  void start(TaskId task, int threads);
  cluster::Message outcome_of(TaskId task, TaskControl& control) const;

  const Workspace& workspace_;
  const Placement& placement_;
  cluster::Transport& transport_;
  bool preparing_;
  Stopwatch since_progress_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<cluster::Message> outcomes_;
  std::map<TaskId, Running> running_;
};

}  // namespace cocktail::engine
