#pragma once

#include "cluster/transport.hpp"
#include "core/errors.hpp"
#include "engine/progress.hpp"
#include "engine/retries.hpp"
#include "engine/status.hpp"

namespace cocktail::engine {

/// Rank 0's second job: hands out tasks and follows them.
class Coordinator {
 public:
  Coordinator(const Workspace& workspace, const std::vector<bool>& finished,
              const std::vector<Capacity>& ranks, cluster::Transport& transport);

  /// Acts on what workers report, and ignores other messages.
  void handle(const cluster::Envelope& envelope);
  /// Starts what can start. Once nothing is running or can run, it tells all ranks to rest.
  void dispatch();
  ExitStatus status() const;

 private:
  void finish(TaskId task, int rank, double seconds);
  void fail(TaskId task, int rank, const std::string& reason);
  void report_failure(TaskId task, int rank, const std::string& reason);
  void lose(int rank);

  const Workspace& workspace_;
  cluster::Transport& transport_;
  Scheduler scheduler_;
  Retries retries_;
  Progress progress_;
  /// What each rank was last told.
  std::vector<int> spare_cores_;
  std::map<TaskId, std::string> failures_;
  /// How many ranks were lost while running each task.
  std::map<TaskId, int> losses_;
  Stopwatch since_activity_;
  bool stopping_ = false;
  bool over_ = false;
};

}  // namespace cocktail::engine
