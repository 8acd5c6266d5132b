#pragma once

#include "models/trained_network.hpp"
#include "studies/attention/corpus/clip_bank.hpp"
#include "studies/attention/settings.hpp"
#include "studies/attention/tensors.hpp"

namespace cocktail::attention {

/// A task's input "network", as it was after a step of training, or else at the end.
models::Model load_model(const engine::TaskContext& task, std::optional<int64_t> step = {});
models::TrainedNetwork load_network(const engine::TaskContext& task, nn::Precision precision,
                                    std::optional<int64_t> step = {});

/// On a CPU, a few trials at a time keep the activations in the cache.
inline size_t trials_at_once(const at::TensorOptions& options) { return options.device().is_cpu() ? 4 : 20; }

/// Some consecutive trials.
struct TrialBatch {
  /// The spectrograms (trial, source, frequency, time).
  at::Tensor clean() const;
  /// For a set ratio, all sources are first brought to the geometric mean of their RMS levels. A mixture's
  /// level then does not give its target away, and at 0 dB all targets meet the same mixture.
  TrialBatch levelled_for(TargetToMasker ratio_db) const;
  /// The STFTs of the mixtures, in which the sources other than `target` are turned down by the ratio.
  at::Tensor mixture(TargetToMasker ratio_db = {}, size_t target = 0) const;

  /// What makes a network attend to each source.
  std::vector<at::Tensor> attention(const models::TrainedNetwork& network) const;

  /// For each source: its cues (trial, kClipSamples) or, without those, which of the network's talkers it is.
  std::vector<at::Tensor> cues;
  std::vector<size_t> talkers;
  /// (trial, kBins, kFrames, 2) for each source.
  std::vector<at::Tensor> stfts;
  /// (trial, source).
  at::Tensor rms;
};

/// What `measure` gives for each batch of the trials, joined along the trials, which must be each tensor's
/// first dimension. It is told what fraction of them is done, and may end the loop by returning nothing.
using Measure = std::function<std::vector<at::Tensor>(const TrialBatch& batch, double done)>;
std::vector<at::Tensor> measure_trials(const engine::TaskContext& task, const speech::MixtureTable& trials,
                                       const at::TensorOptions& options, const Measure& measure);
/// The same as a task's whole work, with its progress.
std::vector<at::Tensor> run_trials(engine::TaskContext& task, const speech::MixtureTable& trials,
                                   const at::TensorOptions& options, const Measure& measure);

/// r (trial, condition, attended, source) and the squared error (trial, condition, attended) of what a
/// network recovers. `after_each` is called often.
std::vector<at::Tensor> score(const models::TrainedNetwork& network, const TrialBatch& at_peak,
                              const std::vector<models::GatedStages>& conditions,
                              models::Unattended unattended, TargetToMasker ratio_db,
                              const std::function<void()>& after_each);

/// r(1,1) − r(2,1) + r(2,2) − r(1,2), over the last two dimensions, which are attended and source.
at::Tensor ami_of(const at::Tensor& correlation);

}  // namespace cocktail::attention
