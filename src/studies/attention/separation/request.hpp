#pragma once

#include <filesystem>
#include <string>
#include <vector>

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

/// What the commands that play a sound to a trained network have in common.
struct Request {
  ModelChoice model;
  /// One of the model's talkers, or else a recording of the voice.
  std::string attend;
  std::filesystem::path cue;
  std::filesystem::path sound;
  std::filesystem::path output;
  int threads = 0;
};

/// Throws UserError if the output is a folder or an input. `sound_name` is what the command calls the sound.
void check_output_name(const Request& request, const std::string& sound_name);

/// The sound at the network's rate. Throws UserError if there is none.
std::vector<float> read_samples(const Request& request);

}  // namespace cocktail::attention
