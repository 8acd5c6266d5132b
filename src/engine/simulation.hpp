#pragma once

#include "engine/rehearsal.hpp"
#include "engine/scheduler.hpp"

namespace cocktail::engine {

struct Forecast {
  double seconds = 0;
  /// The most that any rank's running tasks hold at once.
  double memory_bytes = 0;
  /// The longest chain of tasks, each on one core or one GPU.
  double chain_seconds = 0;
  double work_seconds = 0;
};

/// Plays the real scheduler through the graph with these costs. Tasks on one GPU share it equally.
Forecast simulate(const TaskGraph& graph, const std::vector<Cost>& costs, const std::vector<Capacity>& ranks);

}  // namespace cocktail::engine
