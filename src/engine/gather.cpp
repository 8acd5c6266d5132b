#include "engine/gather.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include "engine/assembly.hpp"

namespace cocktail::engine {
namespace {

using store::Dataset;

/// The terminal gets the results of this many points of a grid.
constexpr size_t kSummarisedPoints = 24;

std::string hash_of(const Values& values) {
  return std::visit([](const auto& all) { return Fingerprint().add("values", all).hash(); }, values);
}

/// Gathers one group, point by point.
class GroupGatherer {
 public:
  GroupGatherer(const Workspace& workspace, const std::vector<bool>& finished)
      : workspace_(workspace), finished_(finished) {}

  /// Adds the next point, and returns its results.
  const Dataset& add(const std::vector<Part>& parts) {
    std::map<std::string, std::string>& tasks = tasks_.emplace_back();
    std::vector<std::pair<Dataset, Place>> found;
    for (const auto& [source, place] : parts) {
      const TaskId* task = std::get_if<TaskId>(&source);
      if (task == nullptr) {
        found.emplace_back(std::get<Dataset>(source), place);
        continue;
      }
      const std::string& kind = workspace_.graph[*task].kind;
      tasks[kind] += fmt::format("{},", *task);
      if (!finished_[*task]) continue;
      found.emplace_back(Dataset::load(workspace_.read(*task), kResultsGroup), place);
      for (const auto& [name, array] : found.back().first.arrays) {
        if (array.role == store::Array::Role::kData) makers_[name] = kind;
      }
      has_task_results_ = true;
    }
    return points_.emplace_back(assemble_parts(found));
  }

  bool has_task_results() const { return has_task_results_; }

  Dataset finish(std::span<const Axis> grid) {
    if (grid.empty()) return std::move(points_[0]);
    number_differing_scales(grid, points_);
    return stack_points(grid, points_, origins());
  }

 private:
  /// An array from tasks is the same at two points if the same tasks make it. So which axes it has follows
  /// from the task keys, and never from values that happen to agree. Attributes, and arrays from the plan,
  /// are compared by value.
  std::map<std::string, std::vector<std::string>> origins() const {
    std::map<std::string, std::vector<std::string>> origins;
    for (const Dataset& point : points_) {
      for (const auto& [name, array] : point.arrays) {
        if (array.role != store::Array::Role::kScale) origins.try_emplace(name, points_.size());
      }
    }
    for (auto& [name, identities] : origins) {
      for (size_t point = 0; point < points_.size(); ++point) identities[point] = origin(name, point);
    }
    return origins;
  }

  std::string origin(const std::string& name, size_t point) const {
    if (const auto kind = makers_.find(name); kind != makers_.end())
      return tasks_[point].contains(kind->second) ? tasks_[point].at(kind->second) : "";
    if (!points_[point].has(name)) return "";
    const store::Array& array = points_[point].arrays.at(name);
    std::string origin = hash_of(array.values);
    for (const auto& [dimension, size] : array.dimensions)
      origin += hash_of(points_[point].arrays.at(dimension).values);
    return origin;
  }

  const Workspace& workspace_;
  const std::vector<bool>& finished_;
  std::vector<Dataset> points_;
  /// For each point and kind of task, which tasks those are.
  std::vector<std::map<std::string, std::string>> tasks_;
  /// The kind of task that labels each array.
  std::map<std::string, std::string> makers_;
  bool has_task_results_ = false;
};

void print_summaries(std::span<const Axis> grid, size_t points, const std::vector<std::ostringstream>& texts,
                     std::ostream& summary) {
  for (size_t point = 0; point < texts.size(); ++point) {
    std::vector<std::string> settings;
    for (const size_t index : indices_of(point, grid))
      settings.push_back(grid[settings.size()].setting(index));
    if (!grid.empty() && !texts[point].view().empty())
      summary << fmt::format("\nWith {}:\n", fmt::join(settings, ", "));
    summary << texts[point].view();
  }
  if (points > texts.size())
    summary << fmt::format("\nThe results hold {} more combinations.\n", points - texts.size());
}

}  // namespace

void gather(const Sweep& sweep, const Workspace& workspace, const std::vector<bool>& finished,
            store::Writer& results, std::ostream& summary) {
  for (size_t study = 0; study < sweep.studies.size(); ++study) {
    const auto& [grid, points] = workspace.layout[study];
    std::vector<std::ostringstream> texts(std::min(points.size(), kSummarisedPoints));
    for (size_t group = 0; group < points[0].groups.size(); ++group) {
      const std::string& path = points[0].groups[group].first;
      GroupGatherer gatherer(workspace, finished);
      for (size_t point = 0; point < points.size(); ++point) {
        const Dataset& found = gatherer.add(points[point].groups.at(group).second);
        if (point < texts.size()) sweep.studies[study].points[point]->summarise(path, found, texts[point]);
      }
      // The study's own group comes first. One within it appears with its first result.
      if (group > 0 && !gatherer.has_task_results()) continue;
      Dataset whole = gatherer.finish(grid);
      if (group == 0 && !grid.empty()) {
        std::string keys;
        for (const Axis& axis : grid)
          keys += fmt::format("{}{}={}", keys.empty() ? "" : "\n", axis.name, axis.key);
        whole.attribute("axes", keys);
      }
      whole.publish(results, path);
    }
    print_summaries(grid, points.size(), texts, summary);
  }
}

}  // namespace cocktail::engine
