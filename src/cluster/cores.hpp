#pragma once

#include <string>
#include <vector>

namespace cocktail::cluster {

/// The cores that a process may run on.
struct CoreSet {
  /// The same for all ranks that may run on the same cores of the same host.
  std::string name;
  /// Physical cores: a core's second hardware thread adds nothing to our kernels.
  int count = 1;
};

/// Undoes mpirun's default binding to one core, as far as mpirun itself is allowed, and keeps a binding that
/// the user asked for. Call it before any thread starts.
CoreSet claim_cores();

/// Each rank's part of its set: equal parts, the remainder to the lowest ranks, and never less than one.
std::vector<int> divide_cores(const std::vector<CoreSet>& ranks);

std::string host_name();

}  // namespace cocktail::cluster
