#pragma once

#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "engine/planner.hpp"

namespace cocktail::engine {

/// A copy, beside results.h5, of the byte array "weights" in a task's file.
struct WeightsFile {
  /// From the output folder, such as "weights/n6k3m3.pt".
  std::string path;
  TaskId task;
};

/// Turns settings into tasks, and finished tasks into results. Constructors check the settings.
class Study {
 public:
  virtual ~Study() = default;
  /// Tasks may refer to the study, which outlives them.
  virtual void plan(Planner& planner) = 0;
  /// Writes what has finished, which may be part or nothing, and a few lines of it for the terminal.
  virtual void gather(const Workspace& workspace, store::Writer& results, std::ostream& summary) const = 0;
  /// Those of all planned tasks. The engine writes the ones that have finished.
  virtual std::vector<WeightsFile> weights_files() const { return {}; }
};

struct Sweep {
  std::vector<std::unique_ptr<Study>> studies;
  double checkpoint_seconds = 120;
  /// For the root of results.h5.
  std::map<std::string, std::string> attributes;
};

}  // namespace cocktail::engine
