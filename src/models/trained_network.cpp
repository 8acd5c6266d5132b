#include "models/trained_network.hpp"

#include <ATen/ops/stack.h>

#include "models/front_end.hpp"
#include "models/spectrogram.hpp"

namespace cocktail::models {
namespace {

constexpr size_t kNobody = SIZE_MAX;

/// Walks the tree in which each stage gets one of the kinds of attention, or none.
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
  /// For each kind of attention or kNobody, and each stage; undefined for a gain of 1.
  std::map<size_t, std::vector<at::Tensor>> gains;
  std::vector<ResUnet::Skip> skips;
};

}  // namespace

TrainedNetwork::TrainedNetwork(const Model& model, const nn::BackendChoice& choice)
    : variant_(model.variant()),
      backend_(nn::make_backend(choice)),
      network_(variant_, true, *backend_),
      model_(model) {
  network_.layers.load(model.network);
  network_.layers.use_running_statistics();
  if (network_.mean_gains) {
    mean_gains_ = network_.mean_gains->all().value.unsqueeze(0);
  } else {
    talkers_gains_ = network_.gains(model.network.at("embeddings").to(parameter_options()));
    mean_gains_ = talkers_gains_.mean(0, true);
  }
}

at::Tensor TrainedNetwork::attend_to_talker(size_t talker) const {
  return talkers_gains_.narrow(0, static_cast<int64_t>(talker), 1);
}

at::Tensor TrainedNetwork::attend_to_cues(const at::Tensor& cues) const {
  if (variant_.cue != Cue::kTalker)
    return network_.gains(spectrogram_of(stfts_of(at_voice_level(cues)).to(parameter_options())));
  if (!feature_net_) feature_net_ = std::make_unique<TrainedFeatureNet>(model_);
  return network_.gains(feature_net_->embed_sound(cues).to(parameter_options()));
}

void TrainedNetwork::recover(const at::Tensor& mixtures, const std::vector<GatedStages>& conditions,
                             Unattended unattended, const std::vector<at::Tensor>& attention,
                             const Recovered& recovered) const {
  const int64_t batch = mixtures.size(0);
  ConditionTree tree{network_, conditions, recovered};
  for (size_t attended = 0; attended < attention.size(); ++attended)
    tree.gains[attended] = by_stage(attention[attended], batch);
  if (unattended == Unattended::kMean) tree.gains[kNobody] = by_stage(mean_gains_, batch);
  tree.gains[kNobody].resize(variant_.stages.size());
  std::vector<ConditionTree::Run> runs;
  for (size_t condition = 0; condition < conditions.size(); ++condition) {
    for (size_t attended = 0; attended < attention.size(); ++attended) runs.push_back({condition, attended});
  }
  nn::Tape tape(*backend_, nn::Tape::Mode::kInference);
  tree.descend(tape, tape.input(mixtures), runs);
}

at::Tensor TrainedNetwork::recover(const at::Tensor& mixtures,
                                   const std::vector<at::Tensor>& attention) const {
  std::vector<at::Tensor> each(attention.size());
  recover(mixtures, {variant_.has_gate()}, Unattended::kOne, attention,
          [&](size_t, size_t attended, const at::Tensor& spectrograms) { each[attended] = spectrograms; });
  return at::stack(each, 1);
}

std::vector<at::Tensor> TrainedNetwork::activity(const at::Tensor& spectrograms, const at::Tensor& attention,
                                                 at::Tensor* recovered) const {
  nn::Tape tape(*backend_, nn::Tape::Mode::kInference);
  const std::vector<at::Tensor> gains = by_stage(attention, spectrograms.size(0));
  std::vector<at::Tensor> stages;
  auto skips = network_.encode(tape, spectrograms, [&](size_t stage, const nn::Variable& x) {
    nn::Variable output = gains[stage].defined() ? tape.gate(x, gains[stage]) : x;
    stages.push_back(output->value.data);
    return output;
  });
  if (recovered != nullptr) *recovered = network_.recover(tape, skips);
  return stages;
}

}  // namespace cocktail::models
