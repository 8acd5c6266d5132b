#pragma once

#include "models/variant.hpp"
#include "nn/parameters.hpp"

namespace cocktail::models {

/// FeatureNet (Kuo et al. §2.3): an LSTM that learns to name talkers, and so to embed a voice. It reads
/// standardised log mel spectra, (clip, frame, kMelBands).
class FeatureNet {
 public:
  FeatureNet(FeatureNetSize size, int64_t classes, const at::TensorOptions& options, RandomKey key);

  /// (clip, kEmbeddingSize) at unit RMS.
  at::Tensor embed(const at::Tensor& mel) const;
  /// (clip, class): a score for each talker.
  at::Tensor classify(const at::Tensor& mel) const;
  /// Sets the gradients of the cross-entropy, cut to a norm of at most 1, and returns the loss.
  at::Tensor learn(const at::Tensor& mel, const at::Tensor& talkers) const;

  nn::ParameterSet parameters;

 private:
  FeatureNetSize size_;
  std::vector<at::Tensor> leaves_;
};

at::Tensor at_unit_rms(const at::Tensor& rows);

/// kFeatureFrames of each clip, from these frames on.
at::Tensor excerpts(const at::Tensor& mel, const at::Tensor& starts);
/// Outside training, a clip stands for its loudest stretch, so that a pause is never all that is heard.
at::Tensor loudest_excerpts(const at::Tensor& mel);

}  // namespace cocktail::models
