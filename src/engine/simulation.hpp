#pragma once

#include "engine/cost_probe.hpp"
#include "engine/scheduler.hpp"

namespace cocktail::engine {

struct Forecast {
  double seconds = 0;
  /// The most that any rank's running tasks hold at once.
  double memory_bytes = 0;
};

/// With each task on one core or one GPU. No schedule beats the longest chain, or an equal share of the
/// whole.
struct Workload {
  double seconds = 0;
  double chain_seconds = 0;
};

Workload workload_of(const TaskGraph& graph, const std::vector<Cost>& costs);

/// Plays the real scheduler through the graph with these costs. Tasks on one GPU share it equally.
Forecast simulate(const TaskGraph& graph, const std::vector<Cost>& costs, const std::vector<Capacity>& ranks);

}  // namespace cocktail::engine
