#include "engine/planner.hpp"

namespace cocktail::engine {

TaskId Planner::prepare(Task task) {
  const TaskId id = add(std::move(task));
  if (!workspace_.finished(id)) {
    TaskControl control{.threads = threads_};
    TaskContext::execute(workspace_, id, placement_, control);
  }
  return id;
}

const std::string& Planner::input(const std::filesystem::path& path) {
  const auto known = inputs_.find(path);
  return known != inputs_.end() ? known->second : inputs_.emplace(path, hash_file(path)).first->second;
}

}  // namespace cocktail::engine
