#include "studies/attention/evaluation.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include <algorithm>

#include "studies/attention/tasks.hpp"
#include "studies/attention/tensors.hpp"

namespace cocktail::attention {
namespace {

/// Walks the tree in which each stage attends to sp1, to sp2 or to nobody.
class ConditionTree {
 public:
  struct Run {
    size_t condition;
    size_t attended;
  };

  ConditionTree(const Network& network, at::Tensor gains, const std::vector<Condition>& conditions,
                const Recovered& recovered)
      : network_(network), gains_(std::move(gains)), conditions_(conditions), recovered_(recovered) {}

  /// Finishes runs that agree on the stages so far, whose output is x.
  void descend(nn::Pass& pass, const nn::Signal& x, const std::vector<Run>& runs) {
    const size_t stage = skips_.size();
    if (stage == network_.res_unet.stages()) {
      const at::Tensor spectrograms = network_.recover(pass, skips_);
      for (const Run& run : runs) recovered_(run.condition, run.attended, spectrograms);
      return;
    }
    constexpr size_t kNobody = 2;
    std::array<std::vector<Run>, 3> branches;
    for (const Run& run : runs)
      branches[conditions_[run.condition].gated[stage] != 0 ? run.attended : kNobody].push_back(run);

    const nn::Signal ungated = network_.res_unet.encode(pass, stage, x);
    for (size_t talker = 0; talker < branches.size(); ++talker) {
      if (branches[talker].empty()) continue;
      const nn::Signal output =
          talker == kNobody ? ungated : pass.gate(ungated, gains_of(talker, stage, x->value.data.size(0)));
      skips_.push_back(output);
      descend(pass, output, branches[talker]);
      skips_.pop_back();
    }
  }

 private:
  at::Tensor gains_of(size_t talker, size_t stage, int64_t batch) const {
    return network_.attention->of_stage(gains_, stage)[static_cast<int64_t>(talker)].expand({batch, -1, -1});
  }

  const Network& network_;
  at::Tensor gains_;
  const std::vector<Condition>& conditions_;
  const Recovered& recovered_;
  std::vector<nn::Signal> skips_;
};

/// Centred, and of length 1.
at::Tensor standardise(const at::Tensor& spectrograms) {
  const at::Tensor cells = spectrograms.flatten(-2).to(at::kDouble);
  const at::Tensor centred = cells.sub(cells.mean(-1, true));
  return centred.div_(centred.square().sum(-1, true).sqrt_());
}

/// (trial, source, frequency, time).
at::Tensor clean_spectrograms(const Stfts& stfts) { return spectrogram_of(at::stack(stfts, 1)); }

}  // namespace

void recover_all(const Network& network, const at::Tensor& mixtures, const at::Tensor& embeddings,
                 const std::vector<Condition>& conditions, const Recovered& recovered) {
  std::vector<ConditionTree::Run> runs;
  for (size_t condition = 0; condition < conditions.size(); ++condition)
    runs.insert(runs.end(), {{condition, 0}, {condition, 1}});
  nn::Pass pass(network.backend, nn::Pass::Mode::kInference);
  ConditionTree(network, network.attention->gains(embeddings), conditions, recovered)
      .descend(pass, pass.input(mixtures), runs);
}

at::Tensor correlate(const at::Tensor& first, const at::Tensor& second) {
  return standardise(first).mul(standardise(second)).sum(-1);
}

void EvaluationTask::operator()(engine::TaskContext& task) const {
  const auto backend = nn::make_backend({.gpu = task.gpu(), .precision = precision});
  Network network(variant, true, *backend);
  const nn::StateDict weights = read_weights(task.input(2));
  network.layers.load(weights);
  network.layers.use_running_statistics();
  const at::Tensor embeddings = weights.at("embeddings").to(backend->reals());

  const at::Tensor correlation =
      at::empty({std::ssize(conditions), std::ssize(trials), 2, 2}, backend->reals());
  const at::Tensor squared_error =
      at::empty({std::ssize(conditions), std::ssize(trials), 2}, backend->reals());
  const at::Tensor example = at::empty({3, kBins, kFrames}, backend->reals());
  // On a CPU, a few trials at a time keep the activations in the cache.
  const int64_t batch = task.gpu() < 0 ? 4 : std::ssize(trials);
  for (int64_t first = 0; first < std::ssize(trials); first += batch) {
    const int64_t count = std::min(batch, std::ssize(trials) - first);
    const Stfts stfts = trial_stfts(task, std::span(trials).subspan(first, count), backend->reals());
    const at::Tensor clean = clean_spectrograms(stfts);
    const at::Tensor sources = standardise(clean);
    const auto measure = [&](int64_t condition, int64_t attended, const at::Tensor& recovered) {
      const auto place = [&](const at::Tensor& all) {
        return all[condition].narrow(0, first, count).select(1, attended);
      };
      place(correlation).copy_(sources.mul(standardise(recovered).unsqueeze(1)).sum(-1));
      place(squared_error).copy_(recovered.sub(clean.select(1, attended)).square_().mean({1, 2}));
      const std::string& name = conditions[condition].name;
      if (first == 0 && (name == "all" || name == "none"))
        example[name == "all" ? attended : 2].copy_(recovered[0]);
    };
    recover_all(network, spectrogram_of(stfts[0].add(stfts[1])), embeddings, conditions, measure);
    task.progress(static_cast<double>(first + count) / static_cast<double>(trials.size()));
    if (task.may_cut_short()) break;
  }
  write_tensor(task.output(), "correlation", correlation);
  write_tensor(task.output(), "squared_error", squared_error);
  write_tensor(task.output(), "example", example);
}

void BaselineTask::operator()(engine::TaskContext& task) const {
  std::vector<at::Tensor> with_mixture;
  std::vector<at::Tensor> between_talkers;
  for (const ClipPair& trial : trials) {
    const Stfts stfts = trial_stfts(task, {&trial, 1}, at::kFloat);
    const at::Tensor clean = clean_spectrograms(stfts)[0];
    const at::Tensor mixture = spectrogram_of(stfts[0].add(stfts[1]))[0];
    if (with_mixture.empty()) {
      write_tensor(task.output(), "example_clean", clean);
      write_tensor(task.output(), "example_mixture", mixture);
    }
    with_mixture.push_back(correlate(clean, mixture));
    between_talkers.push_back(correlate(clean[0], clean[1]));
  }
  write_tensor(task.output(), "mixture_correlation", at::stack(with_mixture));
  write_tensor(task.output(), "clean_correlation", at::stack(between_talkers));
}

}  // namespace cocktail::attention
