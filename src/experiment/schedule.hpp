#pragma once

#include <string>
#include <vector>

#include "experiment/settings.hpp"

namespace cocktail::experiment {

struct Part {
  size_t stimulus;
  std::string listening;
};

/// What one listener does.
struct Session {
  std::string protocol;
  std::vector<Part> parts;
};

/// The sessions of listeners 1, 2 and so on, until they repeat. Under each protocol, every stimulus takes
/// every place in the order once. The first half of a session is undirected. A lone stimulus serves both
/// tasks.
std::vector<Session> make_schedule(const Settings& settings);

}  // namespace cocktail::experiment
