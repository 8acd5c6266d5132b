#pragma once

#include <vector>

#include "engine/context.hpp"

namespace cocktail::engine {

/// What a task is expected to take, on one core or one GPU to itself.
struct Cost {
  double seconds = 0;
  /// Beyond what the process held before.
  double memory_bytes = 0;
  double disk_bytes = 0;
  /// False if `seconds` is only the task's own guess.
  bool measured = false;
};

/// Really runs one task of each kind and family, cutting long loops short, and scales the others by their
/// expected seconds. The files that this leaves are not results, so the workspace must be a scratch folder.
std::vector<Cost> probe_costs(const Workspace& workspace, const Placement& placement);

/// This process's resident memory now, and the most since the last probed task began.
double resident_bytes();
double peak_resident_bytes();

}  // namespace cocktail::engine
