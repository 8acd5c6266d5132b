#include "studies/attention/trained_network.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

namespace cocktail::attention {
namespace {

constexpr size_t kNobody = 2;

/// Walks the tree in which each stage attends to sp1, to sp2 or to nobody.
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
    std::array<std::vector<Run>, 3> branches;
    for (const Run& run : runs)
      branches[conditions[run.condition].gated[stage] != 0 ? run.attended : kNobody].push_back(run);

    const nn::Variable ungated = network.res_unet.encode(tape, stage, x);
    for (size_t branch = 0; branch < branches.size(); ++branch) {
      if (branches[branch].empty()) continue;
      const at::Tensor& gain = gains[branch][stage];
      const nn::Variable output = gain.defined() ? tape.gate(ungated, gain) : ungated;
      skips.push_back({output});
      descend(tape, output, branches[branch]);
      skips.pop_back();
    }
  }

  const Network& network;
  const std::vector<Condition>& conditions;
  const TrainedNetwork::Recovered& recovered;
  /// For each branch and stage; undefined for a gain of 1.
  std::array<std::vector<at::Tensor>, 3> gains;
  std::vector<ResUnet::Skip> skips;
};

}  // namespace

TrainedNetwork::TrainedNetwork(const nn::StateDict& weights, const nn::BackendChoice& choice)
    : variant_(variant_of(weights)), backend_(nn::make_backend(choice)), network_(variant_, true, *backend_) {
  network_.layers.load(weights);
  network_.layers.use_running_statistics();
  const at::Tensor talkers = network_.attention->gains(weights.at("embeddings").to(parameter_options()));
  gains_ = at::cat({talkers, talkers.mean(0, true)});
}

std::vector<at::Tensor> TrainedNetwork::gains(size_t row, int64_t batch) const {
  return network_.attention->by_stage(gains_[static_cast<int64_t>(row)].expand({batch, -1}));
}

void TrainedNetwork::recover(const at::Tensor& mixtures, const std::vector<Condition>& conditions,
                             Unattended unattended, const std::vector<size_t>& talkers,
                             const Recovered& recovered) const {
  const int64_t batch = mixtures.size(0);
  ConditionTree tree{network_, conditions, recovered, {gains(0, batch), gains(1, batch)}};
  if (unattended == Unattended::kMean) tree.gains[kNobody] = gains(kNobody, batch);
  tree.gains[kNobody].resize(variant_.stages.size());
  std::vector<ConditionTree::Run> runs;
  for (size_t condition = 0; condition < conditions.size(); ++condition) {
    for (const size_t talker : talkers) runs.push_back({condition, talker});
  }
  nn::Tape tape(*backend_, nn::Tape::Mode::kInference);
  tree.descend(tape, tape.input(mixtures), runs);
}

at::Tensor TrainedNetwork::recover(const at::Tensor& mixtures) const {
  std::array<at::Tensor, 2> both;
  recover(mixtures, {{"all", variant_.has_gate()}}, Unattended::kOne, {0, 1},
          [&](size_t, size_t attended, const at::Tensor& spectrograms) { both[attended] = spectrograms; });
  return at::stack(both, 1);
}

std::vector<at::Tensor> TrainedNetwork::activity(const at::Tensor& spectrograms, size_t attended) const {
  nn::Tape tape(*backend_, nn::Tape::Mode::kInference);
  std::vector<at::Tensor> stages;
  for (const ResUnet::Skip& stage :
       network_.encode(tape, spectrograms, gains(attended, spectrograms.size(0))))
    stages.push_back(stage.output->value.data);
  return stages;
}

}  // namespace cocktail::attention
