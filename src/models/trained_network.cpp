#include "models/trained_network.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include <algorithm>

namespace cocktail::models {
namespace {

constexpr size_t kNobody = SIZE_MAX;

/// Walks the tree in which each stage attends to one of the talkers or to nobody.
struct ConditionTree {
  struct Run {
    size_t condition;
    size_t attended;
  };

  /// Finishes runs that agree on the stages so far, whose output is x.
  void descend(nn::Tape& tape, const nn::Variable& x, const std::vector<Run>& runs) {
    const size_t stage = skips.size();
    if (stage == network.res_unet.stages()) {
      const at::Tensor spectrograms = network.recover(tape, skips);
      for (const Run& run : runs) recovered(run.condition, run.attended, spectrograms);
      return;
    }
    std::map<size_t, std::vector<Run>> branches;
    for (const Run& run : runs)
      branches[conditions[run.condition][stage] != 0 ? run.attended : kNobody].push_back(run);

    const nn::Variable ungated = network.res_unet.encode(tape, stage, x);
    for (const auto& [attended, branch] : branches) {
      const at::Tensor& gain = gains.at(attended)[stage];
      const nn::Variable output = gain.defined() ? tape.gate(ungated, gain) : ungated;
      skips.push_back({output});
      descend(tape, output, branch);
      skips.pop_back();
    }
  }

  const Network& network;
  const std::vector<GatedStages>& conditions;
  const TrainedNetwork::Recovered& recovered;
  /// For each talker or kNobody, and each stage; undefined for a gain of 1.
  std::map<size_t, std::vector<at::Tensor>> gains;
  std::vector<ResUnet::Skip> skips;
};

}  // namespace

TrainedNetwork::TrainedNetwork(const Model& model, const nn::BackendChoice& choice)
    : variant_(model.variant()), backend_(nn::make_backend(choice)), network_(variant_, true, *backend_) {
  network_.layers.load(model.network);
  network_.layers.use_running_statistics();
  const at::Tensor talkers =
      network_.attention->gains(model.network.at("embeddings").to(parameter_options()));
  gains_ = at::cat({talkers, talkers.mean(0, true)});
}

std::vector<at::Tensor> TrainedNetwork::gains(size_t row, int64_t batch) const {
  return network_.attention->by_stage(gains_[static_cast<int64_t>(row)].expand({batch, -1}));
}

void TrainedNetwork::recover(const at::Tensor& mixtures, const std::vector<GatedStages>& conditions,
                             Unattended unattended, const std::vector<size_t>& talkers,
                             const Recovered& recovered) const {
  const int64_t batch = mixtures.size(0);
  ConditionTree tree{network_, conditions, recovered};
  for (const size_t talker : talkers) tree.gains[talker] = gains(talker, batch);
  if (unattended == Unattended::kMean) tree.gains[kNobody] = gains(gains_.size(0) - 1, batch);
  tree.gains[kNobody].resize(variant_.stages.size());
  std::vector<ConditionTree::Run> runs;
  for (size_t condition = 0; condition < conditions.size(); ++condition) {
    for (const size_t talker : talkers) runs.push_back({condition, talker});
  }
  nn::Tape tape(*backend_, nn::Tape::Mode::kInference);
  tree.descend(tape, tape.input(mixtures), runs);
}

at::Tensor TrainedNetwork::recover(const at::Tensor& mixtures, const std::vector<size_t>& talkers) const {
  std::vector<at::Tensor> each(talkers.size());
  recover(mixtures, {variant_.has_gate()}, Unattended::kOne, talkers,
          [&](size_t, size_t attended, const at::Tensor& spectrograms) {
            each[std::ranges::find(talkers, attended) - talkers.begin()] = spectrograms;
          });
  return at::stack(each, 1);
}

std::vector<at::Tensor> TrainedNetwork::activity(const at::Tensor& spectrograms, size_t attended) const {
  nn::Tape tape(*backend_, nn::Tape::Mode::kInference);
  std::vector<at::Tensor> stages;
  for (const ResUnet::Skip& stage :
       network_.encode(tape, spectrograms, gains(attended, spectrograms.size(0))))
    stages.push_back(stage.output->value.data);
  return stages;
}

}  // namespace cocktail::models
