#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/hash.hpp"

namespace cocktail::engine {

class TaskContext;
using TaskId = int;

/// What a task occupies while it runs.
enum class Resource {
  /// One core. A rank runs as many of these at once as it has cores.
  kCore,
  /// All cores that nothing else is using. A rank runs one of these at a time.
  kSpareCores,
  /// A stream of a GPU.
  kGpu,
};

/// A function from its settings and the files of the tasks it needs to one file.
struct Task {
  /// For people, such as "attention/n6k3m3/clean". Not part of the key.
  std::string name;
  /// Names the code. Raise the revision whenever that code's results change by more than rounding.
  std::string kind;
  int revision = 1;
  /// All that the result depends on besides its inputs, the seed and files' hashes included.
  Fingerprint settings;
  /// The tasks whose files it reads, by the names that it reads them under.
  std::map<std::string, std::vector<TaskId>> inputs;
  /// A guess, for ordering tasks and for the time left.
  double expected_seconds = 1;
  Resource resource = Resource::kCore;
  std::function<void(TaskContext&)> run;
  /// Tasks of one kind and family take time in proportion to their expected seconds, so `plan` times only
  /// one.
  std::string family;

  std::string group() const { return family.empty() ? kind : kind + " " + family; }
};

/// Tasks in an order in which each follows those it needs.
class TaskGraph {
 public:
  /// A task whose key is already here is not added again.
  TaskId add(Task task);

  void rename(TaskId id, std::string name) { tasks_[id].name = std::move(name); }

  int size() const { return static_cast<int>(tasks_.size()); }
  const Task& operator[](TaskId id) const { return tasks_[id]; }
  /// The hash of the task's kind, revision and settings, and of the keys of the tasks it needs.
  const std::string& key(TaskId id) const { return keys_[id]; }
  /// All its inputs.
  const std::vector<TaskId>& needs(TaskId id) const { return needs_[id]; }
  std::string file_name(TaskId id) const { return tasks_[id].kind + "-" + keys_[id] + ".h5"; }
  /// The hash of all keys.
  std::string digest() const;

 private:
  std::vector<Task> tasks_;
  std::vector<std::string> keys_;
  std::vector<std::vector<TaskId>> needs_;
  std::unordered_map<std::string, TaskId> ids_;
};

}  // namespace cocktail::engine
