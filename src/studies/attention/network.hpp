#pragma once

#include "studies/attention/res_unet.hpp"

namespace cocktail::attention {

/// AttentionNet (§2.4): for each stage, a gain per channel and frequency of 2·sigmoid(linear(embedding)). The
/// stages' layers lie end to end, and are computed as one.
class AttentionNet {
 public:
  AttentionNet(const Variant& variant, nn::ParameterSet& parameters);

  /// (batch, all stages' gains) from (batch, kEmbeddingSize).
  at::Tensor gains(const at::Tensor& embeddings) const;
  /// One stage's part of such a tensor, as (batch, frequency, channels).
  at::Tensor of_stage(const at::Tensor& gains, size_t stage) const;
  void backward(const at::Tensor& embeddings, const at::Tensor& gains,
                const at::Tensor& gains_gradient) const;

 private:
  nn::Parameter weight() const { return parameters_.span(*weights_.front(), *weights_.back()); }
  nn::Parameter bias() const { return parameters_.span(*biases_.front(), *biases_.back()); }

  const nn::ParameterSet& parameters_;
  std::vector<const nn::Parameter*> weights_;
  std::vector<const nn::Parameter*> biases_;
};

/// A variant's ResUnet and, unless it is for the clean phase, its AttentionNet.
class Network {
 public:
  Network(const Variant& variant, bool with_attention, nn::Backend& backend);

  /// Sets all gradients of the mean squared error, and returns that. Spectrograms are (batch, frequency,
  /// time), and `embeddings` is unused without attention. `output`, if given, gets the recovered
  /// spectrograms.
  at::Tensor learn(const at::Tensor& input, const at::Tensor& target, const at::Tensor& embeddings,
                   at::Tensor* output = nullptr) const;
  /// The spectrograms that the decoder makes of the stages' outputs.
  at::Tensor recover(nn::Pass& pass, const std::vector<nn::Signal>& skips) const;

  nn::Backend& backend;
  nn::Layers layers;
  ResUnet res_unet;
  std::unique_ptr<const AttentionNet> attention;

 private:
  at::Tensor spectrogram(const nn::Pass& pass, const nn::Signal& decoded) const;
};

}  // namespace cocktail::attention
