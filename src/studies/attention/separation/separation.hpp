#pragma once

#include <filesystem>
#include <string>

namespace cocktail::attention {

/// How the user names a trained network.
struct ModelChoice {
  /// A model file, or a sweep's output folder, among whose networks the rest choose.
  std::filesystem::path path;
  /// "n6k1m0", "n6k1m0,learning_rate=0.001", or empty for any.
  std::string variant;
  /// "ben+anna", or empty for any.
  std::string pair;
  int repeat = 0;
};

struct SeparationRequest {
  ModelChoice model;
  /// One of the model's talkers, or else a recording of the voice.
  std::string attend;
  std::filesystem::path cue;
  std::filesystem::path mixture;
  std::filesystem::path output;
  int threads = 0;
};

/// Writes the attended voice of a mixture of any length, in the format that the output's extension names.
void separate(const SeparationRequest& request);

}  // namespace cocktail::attention
