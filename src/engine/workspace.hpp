#pragma once

#include <filesystem>

#include "engine/layout.hpp"
#include "store/reader.hpp"

namespace cocktail::engine {

/// The group of a task's file that holds its part of results.h5.
inline const std::string kResultsGroup = "results";

/// A sweep's tasks, and their files in the output folder.
struct Workspace {
  std::filesystem::path folder;
  TaskGraph graph;
  /// For each study.
  std::vector<StudyLayout> layout;

  std::filesystem::path task_file(TaskId id) const { return folder / "tasks" / graph.file_name(id); }
  std::filesystem::path checkpoint_file(TaskId id) const {
    return folder / "checkpoints" / graph.file_name(id);
  }
  bool finished(TaskId id) const { return store::is_whole(task_file(id)); }
  store::Reader read(TaskId id) const { return store::Reader(task_file(id)); }

  /// Whether each task has a file, by listing their folder. To look one up by name before another node has
  /// written it would make NFS go on denying that it exists.
  std::vector<bool> listed() const;
  /// Whether each of those is whole.
  std::vector<bool> finished(std::vector<bool> listed) const;
};

}  // namespace cocktail::engine
