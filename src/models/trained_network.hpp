#pragma once

#include "models/feature_net.hpp"
#include "models/network.hpp"

namespace cocktail::models {

/// A network after phase 3, for inference. Spectrograms are (batch, frequency, time). Attention is given as
/// the gains of all gates, with a row for each mixture of the batch, or one row for them all.
class TrainedNetwork {
 public:
  /// Gets the spectrograms that a condition recovers under one of several kinds of attention.
  using Recovered = std::function<void(size_t condition, size_t attended, const at::Tensor& spectrograms)>;

  TrainedNetwork(const Model& model, const nn::BackendChoice& choice);

  const Variant& variant() const { return variant_; }
  const at::TensorOptions& parameter_options() const { return backend_->parameter_options(); }

  /// One row, for a row of the model's `embeddings`.
  at::Tensor attend_to_talker(size_t talker) const;
  /// One row of gains of 1.
  at::Tensor attend_to_nobody() const { return mean_gains_.new_ones(mean_gains_.sizes()); }
  /// A row for each cue, which is a clip of speech (batch, kClipSamples) on the CPU, at any level.
  at::Tensor attend_to_cues(const at::Tensor& cues) const;

  /// Runs mixtures under each condition, with each attention in turn. Runs that agree on S1 to Si share the
  /// encoder's work up to there.
  void recover(const at::Tensor& mixtures, const std::vector<GatedStages>& conditions, Unattended unattended,
               const std::vector<at::Tensor>& attention, const Recovered& recovered) const;
  /// (batch, attention, frequency, time), with attention at every gate.
  at::Tensor recover(const at::Tensor& mixtures, const std::vector<at::Tensor>& attention) const;
  /// Each encoder stage's output, (batch, frequency, time, padded channels), with attention at every gate.
  /// `recovered`, if given, gets the spectrograms that the decoder makes of them.
  std::vector<at::Tensor> activity(const at::Tensor& spectrograms, const at::Tensor& attention,
                                   at::Tensor* recovered = nullptr) const;

 private:
  std::vector<at::Tensor> by_stage(const at::Tensor& attention, int64_t batch) const {
    return network_.layout.by_stage(attention.expand({batch, -1}));
  }

  Variant variant_;
  std::unique_ptr<nn::Backend> backend_;
  Network network_;
  /// A row for each of the model's talkers, if it has any.
  at::Tensor talkers_gains_;
  at::Tensor mean_gains_;
  /// A pair's FeatureNet is large, so it is built only when a cue needs it.
  Model model_;
  mutable std::unique_ptr<const TrainedFeatureNet> feature_net_;
};

}  // namespace cocktail::models
