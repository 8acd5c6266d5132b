#pragma once

#include <climits>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "engine/context.hpp"

namespace cocktail::engine {

/// File contents' hashes, by path.
using InputHashes = std::map<std::string, std::string>;

/// Ends planning at a call of Planner::prepare_all(), so that all ranks can share its tasks. They then plan
/// anew.
struct Unprepared : std::exception {
  Unprepared(int call, std::vector<TaskId> tasks) : call(call), tasks(std::move(tasks)) {}

  /// Which call it was, from 1.
  int call;
  std::vector<TaskId> tasks;
};

/// Where studies add their tasks. Rank 0 plans first; the others then plan the same sweep from its hashes and
/// prepared files, so bad input is met once and recordings are read once.
class Planner {
 public:
  Planner(Workspace& workspace, const Placement& placement, int threads, bool has_gpu, InputHashes known = {})
      : workspace_(workspace),
        placement_(placement),
        threads_(threads),
        has_gpu_(has_gpu),
        follows_(!known.empty()),
        inputs_(std::move(known)) {}

  /// Calls `plan_point` for each point of a study's grid. Points share whichever tasks have equal keys, and
  /// the others' names then say which points they belong to.
  void plan_grid(const std::vector<Axis>& axes, size_t points, const std::function<void(size_t)>& plan_point);

  TaskId add(Task task);
  /// Puts what a task labels, or what is known already, into a group of results.h5. The first group that a
  /// study names is its own.
  void publish(const std::string& group, std::variant<TaskId, store::Dataset> source, Place place = {});
  /// Exports a task's byte array "weights" as weights/NAME.pt.
  void publish_weights(const std::string& name, TaskId task) { point().weights[name] = task; }

  /// Adds a task and runs it at once, unless it is finished. This is for reading the user's files, when what
  /// they hold decides the other tasks: a UserError here stops the run before anything has started.
  TaskId prepare(Task task);
  /// The same for many tasks of one core each, which run side by side.
  std::vector<TaskId> prepare_all(std::vector<Task> tasks);
  /// Has prepare_all() throw Unprepared from this call on: on rank 0 if several of its tasks are unfinished,
  /// and on the ranks that follow it in any case.
  void share_preparation_from(int call) { first_shared_call_ = call; }
  /// The file of a prepared task.
  store::Reader read(TaskId id) const { return workspace_.read(id); }

  /// What `make` returns, for slow planning that points share. Only the first point with this name and key
  /// calls it.
  template <class Make, class T = std::invoke_result_t<Make>>
  std::shared_ptr<const T> once(const std::string& name, const Fingerprint& key, Make make) {
    return std::static_pointer_cast<const T>(
        share(name + key.hash(), [&] { return std::make_shared<const T>(make()); }));
  }

  /// The hash of one of the user's files, which results.h5 will list.
  const std::string& input(const std::filesystem::path& path);
  const InputHashes& inputs() const { return inputs_; }

  /// The cores that planning may use.
  int threads() const { return threads_; }
  /// Whether some rank can run Resource::kGpu tasks.
  bool has_gpu() const { return has_gpu_; }
  /// Whether rank 0 has accepted these inputs already, so that a slow check of them need not be repeated.
  bool follows() const { return follows_; }

 private:
  struct Shared {
    std::shared_ptr<const void> value;
    /// Those that making it added, which every point that takes it uses.
    std::vector<TaskId> tasks;
  };

  std::shared_ptr<const void> share(const std::string& key,
                                    const std::function<std::shared_ptr<const void>()>& make);
  PointLayout& point() { return workspace_.layout.back().points.back(); }

  Workspace& workspace_;
  const Placement& placement_;
  int threads_;
  bool has_gpu_;
  bool follows_;
  InputHashes inputs_;
  int calls_ = 0;
  int first_shared_call_ = INT_MAX;
  /// The tasks that the present point has added or found there.
  std::vector<TaskId> used_;
  /// Each group's place in the present point's layout.
  std::map<std::string, size_t> groups_;
  std::map<std::string, Shared> shared_;
};

}  // namespace cocktail::engine
