#pragma once

#include "models/gates.hpp"
#include "models/res_unet.hpp"
#include "models/voice_encoder.hpp"

namespace cocktail::models {

/// Examples to learn from. Spectrograms are (batch, frequency, time).
struct Batch {
  at::Tensor input;
  at::Tensor target;
  /// Embeddings for Cue::kTalker, and otherwise spectrograms. It is unused without attention.
  at::Tensor cue;
  /// (batch, 1): 0 for an example that gets no attention, and otherwise 1. Undefined if all get it.
  at::Tensor cued;
  /// For Cue::kEmbedding: whose voice each cue is (batch), and the weight of the cross-entropy of naming it.
  at::Tensor voices;
  double naming_weight = 0;
};

/// A variant's ResUnet and, unless it is for the clean phase, all that turns a cue into gains.
class Network {
 public:
  /// `voices` is for the VoiceEncoder.
  Network(const Variant& variant, bool with_attention, nn::Backend& backend, int64_t voices = 0);

  /// Without the layer that names voices, which only training uses.
  int64_t parameter_count() const {
    return layers.parameters.count() - (voice_encoder ? voices_ * kEmbeddingSize : 0);
  }
  /// What training changes.
  nn::Parameter trainable() const;
  /// The ResUnet's filters among those, except the output's, which has a single row.
  std::vector<const nn::Parameter*> hidden_filters() const {
    return frozen_ ? decltype(filters_)() : filters_;
  }
  /// The gates' parameters come after the ResUnet's, and before the voice encoder's.
  const nn::Parameter& first_gate_parameter() const;

  /// Sets all gradients, and returns the mean squared error. `output`, if given, gets the recovered
  /// spectrograms.
  at::Tensor learn(const Batch& batch, at::Tensor* output = nullptr) const;
  /// (batch, all gains) for cues as in a Batch, with the norms' running statistics in use.
  at::Tensor gains(const at::Tensor& cues) const;

  /// Turns a stage's output into what the next stage and the decoder get.
  using Gating = std::function<nn::Variable(size_t stage, const nn::Variable& x)>;
  std::vector<ResUnet::Skip> encode(nn::Tape& tape, const at::Tensor& input, const Gating& gating) const;
  /// The spectrograms that the decoder makes of the stages' outputs.
  at::Tensor recover(nn::Tape& tape, std::vector<ResUnet::Skip>& skips) const;

  nn::Backend& backend;
  nn::Layers layers;
  ResUnet res_unet;
  GateLayout layout;
  /// Each is null unless the variant's cue needs it.
  std::unique_ptr<const AttentionNet> attention_net;
  std::unique_ptr<const ActivityGates> activity_gates;
  std::unique_ptr<const VoiceEncoder> voice_encoder;
  /// Where the cue is speech: the mean of the training talkers' gains, which is among the statistics.
  std::optional<GateLayout::Parameters> mean_gains;

 private:
  at::Tensor spectrogram(const nn::Tape& tape, const nn::Variable& decoded) const;
  std::vector<ResUnet::Skip> encode_beside_cues(nn::Tape& tape, const Batch& batch) const;
  /// Decodes, and retraces the tape.
  at::Tensor fit(nn::Tape& tape, std::vector<ResUnet::Skip> skips, const at::Tensor& target,
                 at::Tensor* output) const;

  std::vector<const nn::Parameter*> filters_;
  bool frozen_;
  int64_t voices_;
};

}  // namespace cocktail::models
