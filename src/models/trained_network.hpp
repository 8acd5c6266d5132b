#pragma once

#include "models/model_file.hpp"
#include "models/network.hpp"

namespace cocktail::models {

/// A network after phase 3, for inference. Spectrograms are (batch, frequency, time). A talker is a row of
/// the model's `embeddings`.
class TrainedNetwork {
 public:
  /// Gets the spectrograms that a condition recovers when attending to a talker.
  using Recovered = std::function<void(size_t condition, size_t attended, const at::Tensor& spectrograms)>;

  TrainedNetwork(const Model& model, const nn::BackendChoice& choice);

  const Variant& variant() const { return variant_; }
  const at::TensorOptions& parameter_options() const { return backend_->parameter_options(); }

  /// Runs mixtures under each condition, attending to each of `talkers`. Runs that agree on S1 to Si share
  /// the encoder's work up to there.
  void recover(const at::Tensor& mixtures, const std::vector<GatedStages>& conditions, Unattended unattended,
               const std::vector<size_t>& talkers, const Recovered& recovered) const;
  /// (batch, talker, frequency, time), attending to each of `talkers` at every gate.
  at::Tensor recover(const at::Tensor& mixtures, const std::vector<size_t>& talkers) const;
  /// Each encoder stage's output, (batch, frequency, time, padded channels), with attention at every gate.
  std::vector<at::Tensor> activity(const at::Tensor& spectrograms, size_t attended) const;

 private:
  /// A row of gains_ for each stage and each of a batch.
  std::vector<at::Tensor> gains(size_t row, int64_t batch) const;

  Variant variant_;
  std::unique_ptr<nn::Backend> backend_;
  Network network_;
  /// A row for each talker, and then their mean.
  at::Tensor gains_;
};

}  // namespace cocktail::models
