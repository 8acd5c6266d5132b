#pragma once

#include <filesystem>
#include <string>

namespace cocktail::attention {

struct SeparationRequest {
  /// A sweep's output folder.
  std::filesystem::path folder;
  std::string variant;
  /// Empty if the sweep had no `pairs`.
  std::string pair;
  int repeat = 0;
  /// "sp1" or "sp2".
  std::string attend;
  std::filesystem::path mixture;
  std::filesystem::path output;
  int threads = 0;
};

/// Writes the attended voice of a mixture of any length, in the format that the output's extension names.
void separate(const SeparationRequest& request);

}  // namespace cocktail::attention
