#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "core/stopwatch.hpp"
#include "engine/workspace.hpp"
#include "store/writer.hpp"

namespace cocktail::engine {

/// Where and how a rank runs tasks. None of it changes a task's key.
struct Placement {
  int rank = 0;
  /// The index of this rank's GPU, or -1.
  int gpu = -1;
  std::string gpu_name;
  std::string cpu_name;
  std::string code_version;
  double checkpoint_seconds = 120;
};

/// Shared between a running task and its rank's main thread.
struct TaskControl {
  std::atomic<int> threads = 1;
  std::atomic<double> progress = 0;
  std::atomic<std::shared_ptr<std::string>> note;
  std::atomic<bool> stop = false;
  /// Set when the task runs only to be timed.
  bool probing = false;
  /// How long the part that it then left out would have taken.
  double skipped_seconds = 0;
};

/// Ends a task that was asked to stop.
struct Stopped : std::exception {};

/// A running task's view of the engine.
class TaskContext {
 public:
  /// Runs the task on this thread and commits its file.
  static void execute(const Workspace& workspace, TaskId id, const Placement& placement,
                      TaskControl& control);

  /// The file of one of the task's inputs.
  store::Reader input(const std::string& name, size_t index = 0) const;
  /// How many inputs have this name, which may be none.
  size_t input_count(const std::string& name) const;
  /// Its file, for what other tasks read.
  store::Writer& output() { return output_; }
  /// Its part of results.h5, which other tasks find in its file under kResultsGroup.
  store::Dataset& results() { return results_; }

  /// The GPU to use, or -1.
  int gpu() const;
  /// How many threads to use now. It changes as other tasks come and go, so results must not depend on it.
  int threads() const { return control_.threads; }

  /// A few words to show beside its progress, such as its loss.
  void note(const std::string& text) { control_.note = std::make_shared<std::string>(text); }
  /// Reports the fraction done. Throws Stopped if the run is stopping.
  void progress(double fraction);
  /// The same, but first calls `save` if a checkpoint is due or the run is stopping.
  void progress(double fraction, const std::function<void(store::Writer&)>& save);
  /// A long loop asks this after each progress(). It is true only while its cost is being probed, once the
  /// loop's pace is known; the task should then leave the loop and write its output as usual.
  bool may_cut_short();
  /// What an earlier attempt saved last.
  std::optional<store::Reader> checkpoint() const;

 private:
  TaskContext(const Workspace& workspace, TaskId id, const Placement& placement, TaskControl& control);

  const Workspace& workspace_;
  TaskId id_;
  const Placement& placement_;
  TaskControl& control_;
  store::Writer output_;
  store::Dataset results_;
  Stopwatch since_checkpoint_;
  /// The first turn of a loop is slow, so its pace is taken from the end of that.
  std::optional<std::pair<Stopwatch, double>> first_turn_;
};

}  // namespace cocktail::engine
