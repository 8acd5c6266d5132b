#include "engine/simulation.hpp"

#include <algorithm>
#include <limits>

namespace cocktail::engine {
namespace {

/// Amdahl's law, for training that is 1.8 times as fast on two threads.
double speed_on(int threads) {
  constexpr double kSerialPart = 0.11;
  return 1 / (kSerialPart + (1 - kSerialPart) / threads);
}

struct Running {
  Assignment assignment;
  double seconds_left;
  double speed = 1;
};

}  // namespace

Workload workload_of(const TaskGraph& graph, const std::vector<Cost>& costs) {
  Workload workload;
  std::vector<double> chains(graph.size());
  for (TaskId task = 0; task < graph.size(); ++task) {
    for (const TaskId need : graph.needs(task)) chains[task] = std::max(chains[task], chains[need]);
    chains[task] += costs[task].seconds;
    workload.chain_seconds = std::max(workload.chain_seconds, chains[task]);
    workload.seconds += costs[task].seconds;
  }
  return workload;
}

Forecast simulate(const TaskGraph& graph, const std::vector<Cost>& costs,
                  const std::vector<Capacity>& ranks) {
  Forecast forecast;
  Scheduler scheduler(graph, std::vector<bool>(graph.size()), ranks);
  for (std::vector<Running> running;;) {
    while (const auto next = scheduler.next()) running.push_back({*next, costs[next->task].seconds});
    if (running.empty()) return forecast;

    std::vector<double> memory(ranks.size());
    std::vector<int> on_gpu(ranks.size());
    for (const auto& [assignment, left, speed] : running) {
      memory[assignment.rank] += costs[assignment.task].memory_bytes;
      on_gpu[assignment.rank] += graph[assignment.task].resource == Resource::kGpu ? 1 : 0;
    }
    forecast.memory_bytes = std::max(forecast.memory_bytes, std::ranges::max(memory));

    double step = std::numeric_limits<double>::infinity();
    for (auto& [assignment, left, speed] : running) {
      const Resource resource = graph[assignment.task].resource;
      if (resource == Resource::kSpareCores) speed = speed_on(scheduler.spare_cores(assignment.rank));
      if (resource == Resource::kGpu) speed = 1.0 / on_gpu[assignment.rank];
      step = std::min(step, left / speed);
    }
    forecast.seconds += step;
    std::erase_if(running, [&](const Running& task) {
      const bool ends = task.seconds_left / task.speed <= step;
      if (ends) scheduler.finish(task.assignment.task);
      return ends;
    });
    for (Running& task : running) task.seconds_left -= step * task.speed;
  }
}

}  // namespace cocktail::engine
