#pragma once

#include <optional>

#include "models/variant.hpp"

/// What a model file says about itself. docs/attention.md lists the fields of its JSON form.
namespace cocktail::models {

/// A stretch of the recording whose contents have this hash.
struct RecordingSpan {
  std::string hash;
  double start_s;
  double end_s;
};

/// Each key, and its value as a sweep file would give it.
using TrainingSettings = std::vector<std::pair<std::string, std::string>>;

struct CueEncoder {
  FeatureNetSize size;
  int64_t classes;
};

struct Description {
  /// Empty in a file that holds only a cue encoder.
  std::optional<Variant> variant;
  /// FeatureNet. Empty in a file that holds only a network, and where the variant's cue is speech.
  std::optional<CueEncoder> cue_encoder;
  /// One for each row of the network's `embeddings`.
  std::vector<std::string> talkers;
  TrainingSettings settings;
  /// All the sound that training read.
  std::vector<RecordingSpan> spans;
  /// The talkers of a corpus whose sound that is.
  std::vector<std::string> heard;
};

/// Adds the format number and this program's front end.
std::string to_json(const Description& description);
/// Throws UserError, naming `file`, if the text is damaged or describes what this program cannot run.
Description parse_description(const std::string& text, const std::string& file);

}  // namespace cocktail::models
