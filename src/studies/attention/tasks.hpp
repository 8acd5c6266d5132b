#pragma once

#include "engine/context.hpp"
#include "studies/attention/split.hpp"

/// What the study's tasks do. The first two inputs of each are the talkers' corpora.
namespace cocktail::attention {

/// Phase 1. Writes `weights`, `loss` (step), `embeddings` (talker, kEmbeddingSize) and the attribute
/// `accuracy`, the fraction of test clips whose talker it names.
struct FeatureTask {
  FeatureNetSize size;
  PhaseSettings phase;
  Split split;
  RandomKey key;

  void operator()(engine::TaskContext& task) const;
};

/// Phase 2 or 3. Phase 3's further inputs are phase 1 and, unless it was skipped, phase 2. Writes `weights`,
/// `loss` (step) and the attribute `parameters`.
struct TrainingTask {
  Variant variant;
  bool on_mixtures;
  PhaseSettings phase;
  Split split;
  nn::Precision precision;
  RandomKey key;

  void operator()(engine::TaskContext& task) const;
};

/// Some trials under all conditions. The third input is phase 3. Writes `correlation` (condition, trial,
/// attended, source), `squared_error` (condition, trial, attended) and `example`: the first trial's
/// spectrograms with all stages attending to sp1, to sp2, and to nobody.
struct EvaluationTask {
  Variant variant;
  std::vector<Condition> conditions;
  std::vector<ClipPair> trials;
  nn::Precision precision;

  void operator()(engine::TaskContext& task) const;
};

/// What needs no network. Writes `mixture_correlation` (trial, source), `clean_correlation` (trial), and the
/// first trial's `example_clean` and `example_mixture`.
struct BaselineTask {
  std::vector<ClipPair> trials;

  void operator()(engine::TaskContext& task) const;
};

}  // namespace cocktail::attention
