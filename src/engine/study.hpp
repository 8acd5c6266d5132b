#pragma once

#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "engine/planner.hpp"

namespace cocktail::engine {

/// Turns settings into tasks, and finished tasks into results. Constructors check the settings.
class Study {
 public:
  virtual ~Study() = default;
  /// Tasks may refer to the study, which outlives them.
  virtual void plan(Planner& planner) = 0;
  /// Writes what has finished, which may be part or nothing, and a few lines of it for the terminal.
  virtual void gather(const Workspace& workspace, store::Writer& results, std::ostream& summary) const = 0;
};

struct Sweep {
  std::vector<std::unique_ptr<Study>> studies;
  double checkpoint_seconds = 120;
  /// For the root of results.h5.
  std::map<std::string, std::string> attributes;
};

}  // namespace cocktail::engine
