#include "engine/scheduler.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"

namespace cocktail::engine {
namespace {

constexpr size_t index(Resource resource) { return static_cast<size_t>(resource); }

}  // namespace

std::vector<Capacity> capacities(const std::vector<cluster::CoreSet>& sets,
                                 const std::vector<int>& gpu_streams) {
  const std::vector<int> parts = cluster::divide_cores(sets);
  std::vector<Capacity> ranks;
  ranks.reserve(sets.size());
  for (size_t rank = 0; rank < sets.size(); ++rank) {
    const auto first_sharer =
        std::ranges::find(sets, sets[rank].name, &cluster::CoreSet::name) - sets.begin();
    ranks.push_back({parts[rank], gpu_streams[rank], static_cast<int>(first_sharer), sets[rank].count});
  }
  return ranks;
}

Scheduler::Scheduler(const TaskGraph& graph, const std::vector<bool>& finished, std::vector<Capacity> ranks)
    : graph_(graph),
      ranks_(std::move(ranks)),
      rank_loads_(ranks_.size()),
      pool_loads_(ranks_.size()),
      states_(graph.size(), State::kWaiting),
      rank_of_(graph.size()),
      unmet_(graph.size()),
      dependents_(graph.size()),
      chain_seconds_(graph.size()),
      held_(ranks_.size()) {
  counts_[static_cast<size_t>(State::kWaiting)] = graph.size();
  for (TaskId task = graph.size() - 1; task >= 0; --task) {
    if (finished[task]) {
      set_state(task, State::kDone);
      continue;
    }
    chain_seconds_[task] += graph[task].expected_seconds;
    for (const TaskId need : graph.needs(task)) {
      if (finished[need]) continue;
      ++unmet_[task];
      dependents_[need].push_back(task);
      chain_seconds_[need] = std::max(chain_seconds_[need], chain_seconds_[task]);
    }
    if (unmet_[task] == 0) make_ready(task);
  }
}

void Scheduler::set_state(TaskId task, State state) {
  --counts_[static_cast<size_t>(states_[task])];
  ++counts_[static_cast<size_t>(state)];
  states_[task] = state;
}

void Scheduler::make_ready(TaskId task) {
  ready_[index(graph_[task].resource)].emplace(chain_seconds_[task], -task);
}

bool Scheduler::has_room(int rank, Resource resource) const {
  const Load& load = rank_loads_[rank];
  if (resource == Resource::kGpu) return load[index(resource)] < ranks_[rank].gpu_streams;
  if (resource == Resource::kSpareCores && load[index(resource)] > 0) return false;
  return load[index(Resource::kCore)] + load[index(Resource::kSpareCores)] < ranks_[rank].cores;
}

std::optional<Resource> Scheduler::best_resource(int rank) const {
  std::optional<Resource> best;
  for (const Resource resource : {Resource::kCore, Resource::kSpareCores, Resource::kGpu}) {
    const Queue& queue = ready_[index(resource)];
    if (held_[rank] || queue.empty() || !has_room(rank, resource)) continue;
    if (!best || queue.top() > ready_[index(*best)].top()) best = resource;
  }
  return best;
}

std::optional<Assignment> Scheduler::next_retry() const {
  for (const auto& [task, ranks] : retries_) {
    if (states_[task] != State::kWaiting) continue;
    const bool any_rank = std::ranges::all_of(ranks, [&](int rank) { return is_retired(rank); });
    for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
      if (has_room(rank, graph_[task].resource) && (any_rank || std::ranges::count(ranks, rank) > 0))
        return Assignment{task, rank};
    }
  }
  return std::nullopt;
}

std::optional<Assignment> Scheduler::next() {
  if (const auto retry = next_retry()) return start(*retry);
  const auto busyness = [&](int rank) {
    return std::reduce(rank_loads_[rank].begin(), rank_loads_[rank].end());
  };
  int chosen = -1;
  Resource resource{};
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    if (chosen >= 0 && busyness(rank) >= busyness(chosen)) continue;
    if (const auto best = best_resource(rank)) {
      chosen = rank;
      resource = *best;
    }
  }
  if (chosen < 0) return std::nullopt;

  const TaskId task = -ready_[index(resource)].top().second;
  ready_[index(resource)].pop();
  return start({task, chosen});
}

Assignment Scheduler::start(Assignment assignment) {
  const auto [task, rank] = assignment;
  set_state(task, State::kRunning);
  rank_of_[task] = rank;
  ++rank_loads_[rank][index(graph_[task].resource)];
  ++pool_loads_[ranks_[rank].pool][index(graph_[task].resource)];
  return assignment;
}

void Scheduler::vacate(TaskId task, State state) {
  ensure(states_[task] == State::kRunning, "a task ended that was not running");
  set_state(task, state);
  if (state != State::kWaiting) retries_.erase(task);
  --rank_loads_[rank_of_[task]][index(graph_[task].resource)];
  --pool_loads_[ranks_[rank_of_[task]].pool][index(graph_[task].resource)];
}

void Scheduler::finish(TaskId task) {
  vacate(task, State::kDone);
  for (const TaskId dependent : dependents_[task]) {
    if (--unmet_[dependent] == 0) make_ready(dependent);
  }
}

void Scheduler::fail(TaskId task) { vacate(task, State::kFailed); }

void Scheduler::release(TaskId task) {
  vacate(task, State::kWaiting);
  if (!retries_.contains(task)) make_ready(task);
}

void Scheduler::retry(TaskId task, std::vector<int> ranks) {
  retries_[task] = std::move(ranks);
  release(task);
}

std::vector<TaskId> Scheduler::retire(int rank) {
  ranks_[rank].cores = ranks_[rank].gpu_streams = 0;
  std::vector<TaskId> running;
  for (TaskId task = 0; task < graph_.size(); ++task) {
    if (states_[task] == State::kRunning && rank_of_[task] == rank) running.push_back(task);
  }
  return running;
}

int Scheduler::spare_cores(int rank) const {
  const Load& load = pool_loads_[ranks_[rank].pool];
  const int spare = ranks_[rank].pool_cores - load[index(Resource::kCore)];
  return std::max(1, spare / std::max(1, load[index(Resource::kSpareCores)]));
}

}  // namespace cocktail::engine
