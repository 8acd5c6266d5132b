#pragma once

#include <map>
#include <variant>

#include "engine/task.hpp"
#include "store/dataset.hpp"

namespace cocktail::engine {

/// Where a part's arrays lie within those of its group. Both lists hold dimensions and indices along them.
struct Place {
  /// An array that has one of these dimensions begins at that index, as a block of trials does.
  std::map<std::string, size_t> offsets;
  /// Every array gains these dimensions, after its own.
  std::vector<std::pair<std::string, size_t>> added;
};

/// Some of a group's results: what a task labels, or what is known without any.
struct Part {
  std::variant<TaskId, store::Dataset> source;
  Place place;
};

/// What one point of a study's grid contributes to the output.
struct PointLayout {
  /// By group of results.h5, in the order in which the groups were first named.
  std::vector<std::pair<std::string, std::vector<Part>>> groups;
  /// The tasks whose byte array "weights" is exported, by its name within weights/ and without an extension.
  std::map<std::string, TaskId> weights;
};

struct StudyLayout {
  std::vector<Axis> axes;
  std::vector<PointLayout> points;
};

/// A file beside results.h5.
struct WeightsFile {
  /// From the output folder, such as "weights/n6k3m3,learning_rate=0.001.pt".
  std::string path;
  TaskId task;
};

/// Those of all planned tasks. A name gives the value of each axis that its network depends on.
std::vector<WeightsFile> weights_files(const std::vector<StudyLayout>& studies);

/// How something that each point of a grid has changes over that grid.
struct Dependence {
  /// `identities` has a text for each point, which is equal where the thing is.
  Dependence(std::span<const Axis> grid, const std::vector<std::string>& identities);

  /// The axes along which it changes.
  std::vector<size_t> axes;
  /// One point for each combination of values on those.
  std::vector<size_t> points;
};

}  // namespace cocktail::engine
