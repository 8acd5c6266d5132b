#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cocktail::attention {

/// Every spectrogram is kBins × kFrames, and so is the first stage.
inline constexpr int64_t kBins = 256;
inline constexpr int64_t kFrames = 128;
inline constexpr int64_t kEmbeddingSize = 256;

/// The size of an encoder stage's output.
struct Stage {
  int64_t channels;
  int64_t frequency;
  int64_t time;
};

/// The authors' stages for n = 4, 6 and 9.
const std::map<int64_t, std::vector<Stage>>& published_stages();

/// One network of Kuo et al.: n stages, with k ResBlocks in each of the encoder and m in each of the decoder.
struct Variant {
  std::vector<Stage> stages;
  int64_t k;
  int64_t m;

  /// "n6k3m3".
  std::string name() const;
  /// (stage, 3): channels, frequency and time.
  std::vector<int64_t> stage_table() const;
  /// A rough time for one clip's forward pass on one core, for scheduling.
  double forward_seconds() const;
};

}  // namespace cocktail::attention
