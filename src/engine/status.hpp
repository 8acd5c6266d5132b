#pragma once

#include <map>
#include <ostream>

#include "engine/planner.hpp"

/// What a run leaves in state/ for `cocktail status`. Which tasks are done is read from their own files.
namespace cocktail::engine {

/// Exists while a run is working out its tasks, when the rest of state/ may be of an earlier sweep.
std::filesystem::path planning_marker(const std::filesystem::path& folder);

/// What a run planned.
struct TaskList {
  std::vector<std::string> names;
  /// From the output folder.
  std::vector<std::string> files;
  /// As describe_key() gives them.
  std::vector<std::string> keys;
  InputHashes inputs;
  std::string digest;
};

/// Records the tasks, and forgets an earlier run's activity.
void write_task_list(const Workspace& workspace, const InputHashes& inputs);
/// Empty if the folder has none.
TaskList read_task_list(const std::filesystem::path& folder);

struct Activity {
  /// How far each running task is.
  std::map<TaskId, std::string> running;
  /// Why each failed.
  std::map<TaskId, std::string> failed;
  std::string summary;
  /// Whether the run has tried all that it could, rather than being stopped or killed.
  bool ran_out = false;
};

/// Never throws: a full disk must not end the run from here.
void write_activity(const std::filesystem::path& folder, const Activity& activity);

/// Returns whether the sweep is complete: all its tasks done, and gathered in results.h5.
bool print_status(const std::filesystem::path& folder, std::ostream& out);

}  // namespace cocktail::engine
