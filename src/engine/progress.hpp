#pragma once

#include <map>
#include <string>

#include "core/stopwatch.hpp"
#include "engine/task.hpp"

namespace cocktail::engine {

/// Shows how far the run is: a bar on a terminal, and plain lines in a log.
class Progress {
 public:
  Progress(const TaskGraph& graph, const std::vector<bool>& finished);

  void update(TaskId task, double fraction, const std::string& note = "") {
    running_[task] = {fraction, note};
  }
  void finish(TaskId task, double seconds);
  /// Forgets a task that failed or stopped.
  void drop(TaskId task) { running_.erase(task); }
  /// Prints, if it is time to.
  void show();

  /// For each running task, "40%" or "40%, loss 0.31".
  std::map<TaskId, std::string> running() const;
  /// "40%, 5/9 tasks, 4m00s gone, 6m00s left".
  std::string summary() const;

 private:
  /// Of the expected seconds that this run began with.
  double fraction() const;
  /// "; n6k1m0/mixture: loss 0.31", for up to `most` running tasks that have a note.
  std::string notes(int most) const;

  const TaskGraph& graph_;
  bool on_terminal_;
  int finished_ = 0;
  double total_seconds_ = 0;
  double finished_seconds_ = 0;
  /// The fraction done, and the note.
  std::map<TaskId, std::pair<double, std::string>> running_;
  Stopwatch since_start_;
  Stopwatch since_shown_;
};

}  // namespace cocktail::engine
