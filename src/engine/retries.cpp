#include "engine/retries.hpp"

#include <algorithm>

namespace cocktail::engine {

Retries::Retries(const TaskGraph& graph, Scheduler& scheduler)
    : graph_(graph),
      scheduler_(scheduler),
      open_(scheduler.ranks().size()),
      standing_(scheduler.ranks().size()) {}

std::vector<int> Retries::best_ranks(TaskId task) const {
  const std::vector<int>& tried = failed_on_.at(task);
  const std::vector<Capacity>& ranks = scheduler_.ranks();
  // By the task's failures on the rank's node, and then by the rank's own strikes.
  std::map<std::pair<long, int>, std::vector<int>> by_suspicion;
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    if (!ranks[rank].offers(graph_[task].resource) || std::ranges::count(tried, rank) > 0) continue;
    const long on_node =
        std::ranges::count(tried, ranks[rank].node, [&](int other) { return ranks[other].node; });
    by_suspicion[{on_node, strikes(rank)}].push_back(rank);
  }
  return by_suspicion.empty() ? std::vector<int>() : by_suspicion.begin()->second;
}

bool Retries::fail(TaskId task, int rank) {
  failed_on_[task].push_back(rank);
  ++open_[rank];
  hold_if_suspect(rank);
  std::vector<int> others = best_ranks(task);
  if (others.empty() || std::ssize(failed_on_[task]) >= kAttempts) {
    give_up(task);
    return false;
  }
  scheduler_.retry(task, std::move(others));
  return true;
}

std::vector<int> Retries::close(TaskId task) {
  std::vector<int> ranks = std::move(failed_on_[task]);
  failed_on_.erase(task);
  for (const int rank : ranks) --open_[rank];
  return ranks;
}

void Retries::give_up(TaskId task) {
  scheduler_.fail(task);
  for (const int rank : close(task)) hold_if_suspect(rank);
}

std::vector<int> Retries::finish(TaskId task, int rank) {
  scheduler_.finish(task);
  std::vector<int> retired;
  for (const int suspect : close(task)) {
    standing_[suspect].push_back(graph_[task].resource);
    if (std::ssize(standing_[suspect]) >= kStrikes && suspect != rank && !scheduler_.is_retired(suspect)) {
      scheduler_.retire(suspect);
      retired.push_back(suspect);
    }
  }
  std::erase(standing_[rank], graph_[task].resource);
  hold_if_suspect(rank);
  return retired;
}

}  // namespace cocktail::engine
