#include "engine/planner.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/thread_pool.hpp"

namespace cocktail::engine {

void Planner::plan_grid(const std::vector<Axis>& axes, size_t points,
                        const std::function<void(size_t)>& plan_point) {
  constexpr size_t kSeveral = SIZE_MAX;
  workspace_.layout.push_back({axes});
  // For each task and axis, the index that all points which use the task have there.
  std::map<TaskId, std::vector<size_t>> shared_indices;
  for (size_t point = 0; point < points; ++point) {
    workspace_.layout.back().points.emplace_back();
    used_.clear();
    groups_.clear();
    plan_point(point);
    const std::vector<size_t> indices = indices_of(point, axes);
    for (const TaskId task : used_) {
      std::vector<size_t>& shared = shared_indices.try_emplace(task, indices).first->second;
      for (size_t axis = 0; axis < axes.size(); ++axis)
        shared[axis] = shared[axis] == indices[axis] ? shared[axis] : kSeveral;
    }
  }
  for (const auto& [task, indices] : shared_indices) {
    std::vector<std::string> settings;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (indices[axis] != kSeveral) settings.push_back(axes[axis].setting(indices[axis]));
    }
    if (!settings.empty())
      workspace_.graph.rename(task,
                              fmt::format("{} ({})", workspace_.graph[task].name, fmt::join(settings, ", ")));
  }
}

TaskId Planner::add(Task task) { return used_.emplace_back(workspace_.graph.add(std::move(task))); }

void Planner::publish(const std::string& group, std::variant<TaskId, store::Dataset> source, Place place) {
  const auto [entry, fresh] = groups_.emplace(group, point().groups.size());
  if (fresh) point().groups.push_back({group, {}});
  point().groups[entry->second].second.push_back({std::move(source), std::move(place)});
}

TaskId Planner::prepare(Task task) {
  const TaskId id = add(std::move(task));
  if (!workspace_.finished(id)) {
    TaskControl control{.threads = threads_};
    TaskContext::execute(workspace_, id, placement_, control);
  }
  return id;
}

std::vector<TaskId> Planner::prepare_all(std::vector<Task> tasks) {
  std::vector<TaskId> ids(tasks.size());
  std::ranges::transform(tasks, ids.begin(), [&](Task& task) { return add(std::move(task)); });
  const bool shared = ++calls_ >= first_shared_call_;
  if (shared && follows_) throw Unprepared(calls_, {});

  const std::vector<bool> finished = workspace_.finished(workspace_.listed());
  std::vector<TaskId> pending;
  std::ranges::copy_if(std::set(ids.begin(), ids.end()), std::back_inserter(pending),
                       [&](TaskId id) { return !finished[id]; });
  if (shared && pending.size() > 1) throw Unprepared(calls_, pending);
  ThreadPool().run(pending.size(), threads_, [&](size_t i, int) {
    TaskControl control;
    TaskContext::execute(workspace_, pending[i], placement_, control);
  });
  return ids;
}

std::shared_ptr<const void> Planner::share(const std::string& key,
                                           const std::function<std::shared_ptr<const void>()>& make) {
  Shared& shared = shared_[key];
  if (shared.value) {
    used_.insert(used_.end(), shared.tasks.begin(), shared.tasks.end());
  } else {
    const auto earlier = std::ssize(used_);
    shared.value = make();
    shared.tasks.assign(used_.begin() + earlier, used_.end());
  }
  return shared.value;
}

const std::string& Planner::input(const std::filesystem::path& path) {
  const auto known = inputs_.find(path);
  return known != inputs_.end() ? known->second : inputs_.emplace(path, hash_file(path)).first->second;
}

}  // namespace cocktail::engine
