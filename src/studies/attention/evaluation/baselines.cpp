// What can be said of the trials without a network.
#include <ATen/ops/arange.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include "models/front_end.hpp"
#include "models/spectrogram.hpp"
#include "studies/attention/evaluation/trials.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

/// (talker, frequency): the cut a that brings max(mixture − a, 0) nearest to the talker's spectrogram on
/// pairs of training clips, by squared error. One unit is 10 dB.
at::Tensor best_cuts(const std::vector<at::Tensor>& stfts, const speech::Split& split) {
  constexpr int64_t kMostPairs = 400;
  constexpr int64_t kCuts = 601;
  constexpr double kStep = 0.01;
  // Up to a constant, the error is the sum of m² − 2mt − 2a(m − t) + a² over the cells where m ≥ a. So three
  // histograms over m give it for every cut at once.
  const at::Tensor sums = at::zeros({2, 3, models::kBins, kCuts}, at::kDouble);
  const int64_t pairs = std::min(kMostPairs, std::max(split.training(0), split.training(1)));
  for (int64_t pair = 0; pair < pairs; ++pair) {
    const auto clip = [&](size_t talker) {
      return stfts[talker][speech::Split::kFirstTraining + pair * split.training(talker) / pairs];
    };
    const at::Tensor mixture = models::spectrogram_of(clip(0).add(clip(1))).to(at::kDouble);
    const at::Tensor bins = mixture.div(kStep).to(at::kLong).clamp_max_(kCuts - 1);
    for (int64_t talker = 0; talker < 2; ++talker) {
      const at::Tensor target = models::spectrogram_of(clip(talker)).to(at::kDouble);
      sums[talker][0].scatter_add_(1, bins, mixture.sub(target, 2).mul_(mixture));
      sums[talker][1].scatter_add_(1, bins, mixture.sub(target));
      sums[talker][2].scatter_(1, bins, 1, "add");
    }
  }
  const std::vector<at::Tensor> above = sums.flip(-1).cumsum(-1).flip(-1).unbind(1);
  const at::Tensor cuts = at::arange(kCuts, at::kDouble).mul(kStep);
  return above[0].sub(above[1].mul(cuts), 2).add(above[2].mul(cuts.square())).argmin(-1).mul(kStep);
}

/// (trial, ratio, target, ...): `measure` of each target's mixture and of the clean spectrograms, at each
/// ratio.
at::Tensor at_each_ratio(const TrialBatch& batch, const std::vector<TargetToMasker>& ratios_db,
                         const std::function<at::Tensor(const at::Tensor& mixture, const at::Tensor& clean,
                                                        int64_t target)>& measure) {
  std::vector<at::Tensor> ratios;
  for (const TargetToMasker ratio : ratios_db) {
    const TrialBatch levelled = batch.levelled_for(ratio);
    const at::Tensor clean = levelled.clean();
    std::vector<at::Tensor> targets(batch.stfts.size());
    for (int64_t target = 0; target < std::ssize(targets); ++target)
      targets[target] = measure(models::spectrogram_of(levelled.mixture(ratio, target)), clean, target);
    ratios.push_back(at::stack(targets, 1));
  }
  return at::stack(ratios, 1).to(at::kFloat);
}

/// `values` are (trial, ratio, ...). The results have the ratio last, and only if the sweep sets one.
void label_by_ratio(store::Dataset& results, const std::string& name, const at::Tensor& values,
                    std::vector<std::string> dimensions, bool has_ratios) {
  if (has_ratios) dimensions.emplace_back("tmr_db");
  label_tensor(results, name, has_ratios ? values.movedim(1, -1) : values.squeeze(1), dimensions);
}

}  // namespace

void BaselineTask::operator()(engine::TaskContext& task) const {
  store::Dataset& results = label_front_end(task.results());
  const auto unprocessed = [](const at::Tensor& mixture, const at::Tensor& clean, int64_t target) {
    return correlate(mixture, clean.select(1, target));
  };
  const auto measure = [&](const TrialBatch& batch, double done) {
    const at::Tensor clean = batch.clean();
    if (done == 0) {
      label_tensor(results, "example_clean", clean[0], {"source", "frequency", "time"});
      label_tensor(results, "example_mixture", models::spectrogram_of(batch.mixture())[0],
                   {"frequency", "time"});
      label_tensor(results, "example_audio", models::waveforms_of(batch.mixture(), models::kClipSamples)[0],
                   {"sample"});
      if (!batch.cues.empty()) {
        const at::Tensor cues = models::stfts_of(at::stack(batch.cues, 1)[0]);
        label_tensor(results, "example_cue_audio", models::waveforms_of(cues, models::kClipSamples),
                     {"attended", "sample"});
      }
    }
    return std::vector{correlate(clean.select(1, 0), clean.select(1, 1)).mul(-2).add(2),
                       at_each_ratio(batch, ratios_db, unprocessed)};
  };
  const std::vector<at::Tensor> found = run_trials(task, trials, at::kFloat, measure);
  label_tensor(results, "perfect_ami", found[0], {"trial"});
  label_by_ratio(results, "mixture_correlation", found[1], {"trial", "source"}, ratios_db[0].has_value());
}

void FixedGainTask::operator()(engine::TaskContext& task) const {
  const at::Tensor cuts = best_cuts(corpus_arrays(task, "stft"), split);
  const auto equalised = [&](const at::Tensor& mixture, const at::Tensor& clean, int64_t target) {
    return correlate(mixture.sub(cuts[target].unsqueeze(1)).relu_().unsqueeze(1), clean);
  };
  const at::Tensor correlation = run_trials(task, trials, at::kFloat, [&](const TrialBatch& batch, double) {
    return std::vector{at_each_ratio(batch, ratios_db, equalised)};
  })[0];
  store::Dataset& results = label_front_end(task.results());
  label_tensor(results, "fixed_gain", cuts.mul(-10), {"attended", "frequency"}, "dB");
  label_by_ratio(results, "fixed_gain_correlation", correlation, {"trial", "attended", "source"},
                 ratios_db[0].has_value());
  label_by_ratio(results, "fixed_gain_ami", ami_of(correlation), {"trial"}, ratios_db[0].has_value());
}

}  // namespace cocktail::attention
