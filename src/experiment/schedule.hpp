#pragma once

#include <string>
#include <vector>

#include "experiment/settings.hpp"

namespace cocktail::experiment {

struct Part {
  size_t stimulus;
  std::string listening;
  /// The story to follow, 1 or 2, or 0 if none is assigned.
  int assigned = 0;
};

/// What one listener does.
struct Session {
  std::string protocol;
  std::vector<Part> parts;
};

/// The sessions of listeners 1, 2 and so on, until they repeat. Under each protocol, every stimulus takes
/// every place in the order once. The first half of a session is undirected. A lone stimulus serves both
/// tasks. Where the assigned story alternates, all of that is done again with the other stories.
std::vector<Session> make_schedule(const Settings& settings);

}  // namespace cocktail::experiment
