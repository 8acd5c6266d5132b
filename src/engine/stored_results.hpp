#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cocktail::engine {

/// A results.h5 that a run wrote, and the weights that it names.
struct StoredResults {
  std::filesystem::path folder;
  std::string digest;
  bool complete = false;
  /// Each finished task's key, device and code version, which together decide its bits.
  std::set<std::string> tasks;
  /// Paths from the folder, such as "weights/n6k3m3.pt".
  std::vector<std::string> weights;

  /// The weights and then results.h5.
  std::vector<std::string> files() const;
  bool names(const std::string& weights_file) const;
  /// Whether these hold all of the other's tasks, and the same weights under the same names.
  bool contains(const StoredResults& other) const;
};

/// Throws UserError if this file of an output folder is a link, or if a linked folder makes it a file of
/// other results too. Replacing it would part those from their weights.
void refuse_linked(const std::filesystem::path& folder, const std::string& name);

/// Empty if the folder has no results.h5. Throws UserError if it has one that is foreign, damaged or of a
/// newer format.
std::optional<StoredResults> find_results(const std::filesystem::path& folder);

}  // namespace cocktail::engine
