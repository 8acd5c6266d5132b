#pragma once

#include "engine/context.hpp"
#include "models/description.hpp"
#include "nn/precision.hpp"
#include "studies/attention/corpus/material.hpp"
#include "studies/attention/settings.hpp"

/// What the study's tasks do. Each has one input "corpus" for each talker. docs/results.md describes the
/// arrays that they label.
namespace cocktail::attention {

/// Phase 1. Writes its model file as `weights`, and `embeddings` (talker, kEmbeddingSize).
struct FeatureTask {
  const Settings& settings;
  speech::Split split;
  RandomKey key;
  /// For the model file.
  models::TrainingSettings recorded;

  void operator()(engine::TaskContext& task) const;
};

/// Phase 1 on a corpus, for the embedding cue. Writes the voice encoder's bare `state`.
struct VoiceEncoderTask {
  const Settings& settings;
  size_t talkers;
  nn::Precision precision;
  RandomKey key;

  void operator()(engine::TaskContext& task) const;
};

/// The array in which phase 3 keeps its network, as it was at the end or after a step. That is a model file
/// without FeatureNet, which is larger than the network and which no test needs.
inline std::string network_array(std::optional<int64_t> step = {}) {
  return step ? fmt::format("network_{}", *step) : "network";
}

/// Phase 2 writes its bare `state`. Phase 3 has the inputs "features" or "voice-encoder", and
/// "clean", unless those phases were skipped. It writes the whole model file as `weights`, and
/// network_array() at the end and after each step of the profile.
struct TrainingTask {
  const Settings& settings;
  const models::Variant& variant;
  bool on_mixtures;
  TrainingTalkers talkers;
  speech::MixtureTable validation;
  nn::Precision precision;
  RandomKey key;
  /// For the model file.
  models::TrainingSettings recorded;

  void operator()(engine::TaskContext& task) const;
};

/// The trials on which a task tests its input "network", which is phase 3.
struct Test {
  speech::MixtureTable trials;
  nn::Precision precision;
};

/// Scores each condition.
struct EvaluationTask {
  Test test;
  std::vector<Condition> conditions;
  models::Unattended unattended;
  TargetToMasker ratio_db;
  /// Whether the conditions are all subsets of the gates.
  bool with_shapley;

  void operator()(engine::TaskContext& task) const;
};

/// The AMI of each condition after a step of training, or else after the last.
struct ProfileTask {
  Test test;
  std::vector<Condition> conditions;
  models::Unattended unattended;
  std::optional<int64_t> step;

  void operator()(engine::TaskContext& task) const;
};

/// r of each stage's activity for the mixture with its activity for one source alone, under the same
/// attention.
struct SelectivityTask {
  Test test;
  /// For the control in which the ResUnet has random weights, and only the gates are as trained.
  std::optional<RandomKey> untrained;

  void operator()(engine::TaskContext& task) const;
};

/// The gain in SI-SDR.
struct SeparationTask {
  Test test;

  void operator()(engine::TaskContext& task) const;
};

/// r between each mixture and what the network makes of it with all gains at 1.
struct LikenessTask {
  Test test;

  void operator()(engine::TaskContext& task) const;
};

/// Scores some trials of one scene at each ratio: under each condition or, without the input "network",
/// unprocessed.
struct SceneTask {
  speech::MixtureTable targets;
  speech::MixtureTable maskers;
  std::vector<double> ratios_db;
  std::vector<Condition> conditions;
  models::Unattended unattended = models::Unattended::kOne;
  nn::Precision precision = nn::Precision::kFp32;

  void operator()(engine::TaskContext& task) const;
};

/// The first trial as sounds and as recovered spectrograms.
struct ExampleTask {
  Test test;
  std::vector<models::Unattended> unattended;

  void operator()(engine::TaskContext& task) const;
};

/// The mixtures' own scores, and the first trial's sounds.
struct BaselineTask {
  speech::MixtureTable trials;
  std::vector<TargetToMasker> ratios_db;

  void operator()(engine::TaskContext& task) const;
};

/// What a fixed gain for each frequency achieves, fitted to the training clips.
struct FixedGainTask {
  speech::Split split;
  speech::MixtureTable trials;
  std::vector<TargetToMasker> ratios_db;

  void operator()(engine::TaskContext& task) const;
};

}  // namespace cocktail::attention
