#pragma once

#include "nn/tape.hpp"

namespace cocktail::models {

/// Embeds any voice, from the spectrogram that the network hears too. Each two frames go through a
/// perceptron, and the embedding is the mean of its outputs over time, at unit RMS. The perceptron's layers
/// are 1×1 convolutions.
class VoiceEncoder {
 public:
  /// A run through the encoder, which backward() retraces.
  struct Pass {
    nn::Tape tape;
    nn::Variable outputs;
    at::Tensor inverse_rms;
    /// (batch, kEmbeddingSize).
    at::Tensor embeddings;
  };

  /// In training it also learns to name the voice, among this many. For inference there are 0.
  VoiceEncoder(nn::Layers& layers, int64_t voices);

  const nn::Parameter& first_parameter() const { return *hidden_.front().first; }
  /// `cues` are spectrograms (batch, kBins, kFrames).
  Pass embed(nn::Backend& backend, nn::Tape::Mode mode, const at::Tensor& cues) const;
  /// Sets the gradients of some loss plus `naming_weight` times the cross-entropy of naming `voices` (batch),
  /// given that loss's gradient for the embeddings, if there is one. Returns the cross-entropy.
  at::Tensor backward(Pass& pass, const at::Tensor& voices, double naming_weight,
                      const at::Tensor& gradient = {}) const;

  /// The layer that names the voice, which model files leave out.
  static constexpr const char* kHeadName = "voice_encoder.head.weight";

 private:
  std::vector<std::pair<const nn::Parameter*, const nn::Norm*>> hidden_;
  const nn::Parameter* output_;
  const nn::Parameter* head_ = nullptr;
};

}  // namespace cocktail::models
