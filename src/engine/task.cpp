#include "engine/task.hpp"

#include <fmt/ranges.h>

#include "core/errors.hpp"

namespace cocktail::engine {

TaskId TaskGraph::add(Task task) {
  constexpr int kMaxTasks = 1'000'000;
  if (size() == kMaxTasks)
    throw UserError("the sweep", fmt::format("has over {} tasks; split it", kMaxTasks));
  Fingerprint identity = task.settings;
  identity.add("kind", task.kind).add("revision", task.revision);
  std::vector<TaskId> needs;
  for (const auto& [name, inputs] : task.inputs) {
    for (const TaskId input : inputs) identity.add(name, keys_.at(input));
    needs.insert(needs.end(), inputs.begin(), inputs.end());
  }
  const auto [entry, fresh] = ids_.emplace(identity.hash(), size());
  if (fresh) {
    keys_.push_back(entry->first);
    needs_.push_back(std::move(needs));
    tasks_.push_back(std::move(task));
  }
  return entry->second;
}

std::string TaskGraph::digest() const { return Fingerprint().add("keys", keys_).hash(); }

}  // namespace cocktail::engine
