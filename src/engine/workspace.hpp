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
};

}  // namespace cocktail::engine
