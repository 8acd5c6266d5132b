#include "engine/workspace.hpp"

#include "core/files.hpp"

namespace cocktail::engine {

std::vector<bool> Workspace::listed() const {
  const std::set<std::string> names = list_folder(folder / "tasks");
  std::vector<bool> listed(graph.size());
  for (TaskId task = 0; task < graph.size(); ++task)
    listed[task] = names.contains(task_file(task).filename());
  return listed;
}

std::vector<bool> Workspace::finished(std::vector<bool> listed) const {
  for (TaskId task = 0; task < graph.size(); ++task) {
    if (!listed[task]) continue;
    outwait_cached_miss(task_file(task));
    listed[task] = finished(task);
  }
  return listed;
}

}  // namespace cocktail::engine
