#include "engine/task_files.hpp"

#include "core/files.hpp"

namespace cocktail::engine {

std::vector<bool> listed_tasks(const Workspace& workspace) {
  const std::set<std::string> names = list_folder(workspace.folder / "tasks");
  std::vector<bool> listed(workspace.graph.size());
  for (TaskId task = 0; task < workspace.graph.size(); ++task)
    listed[task] = names.contains(workspace.task_file(task).filename());
  return listed;
}

std::vector<bool> finished_tasks(const Workspace& workspace, std::vector<bool> listed) {
  for (TaskId task = 0; task < workspace.graph.size(); ++task) {
    if (!listed[task]) continue;
    outwait_cached_miss(workspace.task_file(task));
    listed[task] = workspace.finished(task);
  }
  return listed;
}

}  // namespace cocktail::engine
