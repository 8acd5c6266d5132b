#pragma once

#include "models/res_unet.hpp"

namespace cocktail::models {

/// AttentionNet (§2.4): for each stage with a gate, gains of 2·sigmoid(linear(embedding)). The stages' layers
/// lie end to end, and are computed as one.
class AttentionNet {
 public:
  AttentionNet(const Variant& variant, nn::ParameterSet& parameters);

  nn::Parameter parameters() const { return parameters_.span(*gates_.front().weight, *gates_.back().bias); }
  /// (batch, all gates' gains) from (batch, kEmbeddingSize).
  at::Tensor gains(const at::Tensor& embeddings) const;
  /// Such a tensor as (batch, frequency, channels) for each stage, and undefined for those without a gate.
  std::vector<at::Tensor> by_stage(const at::Tensor& gains) const;
  /// `stage_gradients` are by_stage(gains_gradient), filled in by a backward pass.
  void backward(const at::Tensor& embeddings, const at::Tensor& gains, const at::Tensor& gains_gradient,
                const std::vector<at::Tensor>& stage_gradients) const;

 private:
  struct Gate {
    size_t stage;
    /// The bias is (frequency, channels), with just one row if the gate is over channels.
    const nn::Parameter* weight;
    const nn::Parameter* bias;
  };

  nn::Parameter weight() const { return parameters_.span(*gates_.front().weight, *gates_.back().weight); }
  nn::Parameter bias() const { return parameters_.span(*gates_.front().bias, *gates_.back().bias); }
  at::Tensor part_of(const at::Tensor& gains, const Gate& gate) const;

  const nn::ParameterSet& parameters_;
  std::vector<Stage> stages_;
  bool channel_gates_;
  std::vector<Gate> gates_;
};

/// A variant's ResUnet and, unless it is for the clean phase, its AttentionNet.
class Network {
 public:
  Network(const Variant& variant, bool with_attention, nn::Backend& backend);

  /// What training changes.
  nn::Parameter trainable() const { return frozen_ ? attention->parameters() : layers.parameters.all(); }
  /// The filters among those, except the output's, which has a single row.
  std::vector<const nn::Parameter*> hidden_filters() const;
  /// Sets all gradients of the mean squared error, and returns that. Spectrograms are (batch, frequency,
  /// time), and `embeddings` is unused without attention. `output`, if given, gets the recovered
  /// spectrograms.
  at::Tensor learn(const at::Tensor& input, const at::Tensor& target, const at::Tensor& embeddings,
                   at::Tensor* output = nullptr) const;
  /// Each stage's output. `gains` and `gradients` are as from AttentionNet::by_stage(), or empty.
  std::vector<ResUnet::Skip> encode(nn::Tape& tape, const at::Tensor& input,
                                    const std::vector<at::Tensor>& gains,
                                    const std::vector<at::Tensor>& gradients = {}) const;
  /// The spectrograms that the decoder makes of the stages' outputs.
  at::Tensor recover(nn::Tape& tape, std::vector<ResUnet::Skip>& skips) const;

  nn::Backend& backend;
  nn::Layers layers;
  ResUnet res_unet;
  std::unique_ptr<const AttentionNet> attention;

 private:
  at::Tensor spectrogram(const nn::Tape& tape, const nn::Variable& decoded) const;

  bool frozen_;
};

}  // namespace cocktail::models
