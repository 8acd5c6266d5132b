#pragma once

#include "models/model_file.hpp"

namespace cocktail::models {

/// FeatureNet (Kuo et al. §2.3): an LSTM that learns to name talkers, and so to embed a voice. It reads
/// standardised log mel spectra, (clip, frame, kMelBands).
class FeatureNet {
 public:
  FeatureNet(FeatureNetSize size, int64_t classes, const at::TensorOptions& options, RandomKey key);

  /// Its tensors, in order.
  static std::vector<std::pair<std::string, std::vector<int64_t>>> shapes(FeatureNetSize size,
                                                                          int64_t classes);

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

/// A model's FeatureNet, on the CPU.
class TrainedFeatureNet {
 public:
  explicit TrainedFeatureNet(const Model& model);

  /// (clip, kEmbeddingSize), from whole clips' log mel spectra before standardising.
  at::Tensor embed_mel(const at::Tensor& mel) const;
  /// The same from (clip, kClipSamples), at any level.
  at::Tensor embed_sound(const at::Tensor& clips) const;

 private:
  FeatureNet network_;
  at::Tensor mean_;
  at::Tensor deviation_;
};

at::Tensor at_unit_rms(const at::Tensor& rows);
/// Two embeddings of unit RMS, turned apart until their cosine is at most 0. Gates can hardly learn to tell
/// nearly equal ones apart, and those do arise: FeatureNet may have learnt little, or get an enrolment clip
/// wrong.
at::Tensor turned_apart(const at::Tensor& pair);

/// kFeatureFrames of each clip, from these frames on.
at::Tensor excerpts(const at::Tensor& mel, const at::Tensor& starts);
/// Outside training, a clip stands for its loudest stretch, so that a pause is never all that is heard.
at::Tensor loudest_excerpts(const at::Tensor& mel);

}  // namespace cocktail::models
