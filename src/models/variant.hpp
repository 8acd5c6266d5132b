#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace cocktail::models {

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

/// Departures from the paper's network.
struct Controls {
  bool skips = true;
  /// Whether phase 3 leaves the ResUnet as phase 2 made it, the norms' statistics included.
  bool frozen = false;
  /// Whether a gate has one gain per channel, rather than one per channel and frequency.
  bool channel_gates = false;
  /// The stages that have no gate, counted from 0.
  std::set<size_t> gateless;
};

/// What tells a network whom to attend to.
enum class Cue {
  /// The fixed embedding of one of the talkers that it was trained on, as in the paper.
  kTalker,
  /// Speech of any talker, which a VoiceEncoder embeds.
  kEmbedding,
  /// Speech of any talker, which the network's own encoder hears.
  kActivity,
};

/// One network of Kuo et al.: n stages, with k ResBlocks in each of the encoder and m in each of the decoder.
struct Variant {
  std::vector<Stage> stages;
  int64_t k;
  int64_t m;
  Controls controls;
  Cue cue = Cue::kTalker;

  /// "n6k3m3".
  std::string base_name() const;
  /// The same with its controls, as in "n6k3m3-activity-noskips-frozen-channels-S5S6".
  std::string name() const;
  /// 1 or 0 for each stage.
  std::vector<uint8_t> has_gate() const;
  /// (stage, 3): channels, frequency and time.
  std::vector<int64_t> stage_table() const;
  /// A rough time for one clip's forward pass on one core, for scheduling.
  double forward_seconds() const;
};

/// 1 for each stage that gets attention, from S1 up, and 0 for the others.
using GatedStages = std::vector<uint8_t>;

/// The gain of a stage that has a gate but gets no attention: 1, or the mean of all talkers' gains.
enum class Unattended { kOne, kMean };

struct FeatureNetSize {
  int64_t hidden;
  int64_t layers;
};

}  // namespace cocktail::models
