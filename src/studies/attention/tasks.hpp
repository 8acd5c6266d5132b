#pragma once

#include "engine/context.hpp"
#include "models/description.hpp"
#include "studies/attention/split.hpp"

/// What the study's tasks do. The first two inputs of each are the talkers' corpora.
namespace cocktail::attention {

/// Phase 1. Writes `weights`, `loss` (step), `embeddings` (talker, kEmbeddingSize) and the attribute
/// `accuracy`, the fraction of test clips whose talker it names.
struct FeatureTask {
  models::FeatureNetSize size;
  PhaseSettings phase;
  Split split;
  RandomKey key;
  /// For the model file. All must be in the key of this task.
  models::TrainingSettings settings;

  void operator()(engine::TaskContext& task) const;
};

/// The array in which phase 3 keeps its network, as it was at the end or after a step. That is a model file
/// without the cue encoder, which is larger than the network and which no test needs.
inline std::string network_array(std::optional<int64_t> step = {}) {
  return step ? fmt::format("network_{}", *step) : "network";
}

/// Phase 2 or 3. Phase 3's further inputs are phase 1 and, unless it was skipped, phase 2. Both write `loss`
/// (step) and the attribute `parameters`. Phase 2 writes its bare `state`. Phase 3 writes the whole model
/// file as `weights`, and network_array() at the end and after each step in `snapshots`.
struct TrainingTask {
  models::Variant variant;
  bool on_mixtures;
  PhaseSettings phase;
  Split split;
  nn::Precision precision;
  RandomKey key;
  std::set<int64_t> snapshots;
  /// For the model file. All must be in the key of this task or of one that it needs.
  models::TrainingSettings settings;

  void operator()(engine::TaskContext& task) const;
};

/// The trials on which a task tests the network of its third input, which is phase 3.
struct Test {
  std::vector<ClipPair> trials;
  nn::Precision precision;
  /// The step whose weights are used, if not the last.
  std::optional<int64_t> snapshot;
};

/// Writes `correlation` (condition, trial, attended, source) and `squared_error` (condition, trial,
/// attended).
struct EvaluationTask {
  Test test;
  std::vector<Condition> conditions;
  models::Unattended unattended;
  TargetToMasker ratio_db;

  void operator()(engine::TaskContext& task) const;
};

/// Writes `correlation` (stage, trial, attended, source): r of each stage's activity for the mixture with its
/// activity for one source alone, under the same attention, less each unit's mean over time.
struct SelectivityTask {
  Test test;

  void operator()(engine::TaskContext& task) const;
};

/// Writes `si_sdr_improvement` (trial, attended) and, of the first trial, `example_audio` (attended, sample)
/// and `example_recovered` (unattended, attention, frequency, time), attending to sp1, sp2 and nobody.
struct SeparationTask {
  Test test;

  void operator()(engine::TaskContext& task) const;
};

/// What needs no network. Writes `mixture_correlation` (trial, source, ratio), `perfect_ami` (trial),
/// `fixed_gain` (attended, frequency), `fixed_gain_correlation` (trial, attended, source, ratio), and the
/// first trial's `example_clean`, `example_mixture` and `example_audio`.
struct BaselineTask {
  Split split;
  std::vector<ClipPair> trials;
  std::vector<TargetToMasker> ratios_db;

  void operator()(engine::TaskContext& task) const;
};

}  // namespace cocktail::attention
