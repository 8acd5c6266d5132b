#pragma once

#include <optional>
#include <ostream>

#include "engine/lock.hpp"
#include "engine/study.hpp"

namespace cocktail::engine {

/// A run's hold on its output folder, in which it deletes or replaces only what a run wrote.
class OutputFolder {
 public:
  /// Locks the folder and clears up after a killed run. Throws UserError if the folder is in use, cannot be
  /// written, or has a foreign file in the way.
  explicit OutputFolder(const Workspace& workspace);

  /// Once the sweep is planned, throws UserError if a foreign file is where its weights will go.
  void check_room() const;

  struct Gathered {
    std::string results_file;
    /// The tasks that it lacks.
    std::vector<TaskId> missing;
  };
  /// Writes what has finished as a results.h5 and its weights, and puts them in place.
  Gathered gather(const Sweep& sweep, const InputHashes& inputs, std::ostream& summary) const;

 private:
  const Workspace& workspace_;
  std::optional<FolderLock> lock_;
};

}  // namespace cocktail::engine
