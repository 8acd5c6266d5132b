#include "engine/layout.hpp"

namespace cocktail::engine {

Dependence::Dependence(std::span<const Axis> grid, const std::vector<std::string>& identities) : points{0} {
  size_t stride = identities.size();
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    const size_t size = grid[axis].size();
    stride /= size;
    bool changes = false;
    for (size_t point = 0; point < identities.size() && !changes; ++point)
      changes = point / stride % size > 0 && identities[point] != identities[point - stride];
    if (!changes) continue;
    axes.push_back(axis);
    std::vector<size_t> more;
    for (const size_t point : points) {
      for (size_t index = 0; index < size; ++index) more.push_back(point + index * stride);
    }
    points = std::move(more);
  }
}

std::vector<WeightsFile> weights_files(const std::vector<StudyLayout>& studies) {
  std::vector<WeightsFile> files;
  for (const auto& [grid, points] : studies) {
    for (const auto& [name, first] : points[0].weights) {
      std::vector<std::string> tasks;
      tasks.reserve(points.size());
      for (const PointLayout& point : points) tasks.push_back(std::to_string(point.weights.at(name)));
      const Dependence dependence(grid, tasks);
      for (const size_t point : dependence.points) {
        std::string path = "weights/" + name;
        for (const size_t axis : dependence.axes)
          path += "," + grid[axis].setting(indices_of(point, grid)[axis]);
        files.push_back({path + ".pt", points[point].weights.at(name)});
      }
    }
  }
  return files;
}

}  // namespace cocktail::engine
