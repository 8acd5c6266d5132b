// What can be said of the trials without a network.
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include "models/front_end.hpp"
#include "models/unmixing.hpp"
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

}  // namespace

void BaselineTask::operator()(engine::TaskContext& task) const {
  store::Dataset& results = label_front_end(task.results());
  const at::Tensor cuts = best_cuts(corpus_arrays(task, "stft"), split);
  const auto measure = [&](const TrialBatch& batch, double done) {
    const at::Tensor clean = batch.clean();
    const at::Tensor unprocessed = at::empty({clean.size(0), 2, std::ssize(ratios_db)}, at::kFloat);
    const at::Tensor equalised = at::empty({clean.size(0), 2, 2, std::ssize(ratios_db)}, at::kFloat);
    for (int64_t ratio = 0; ratio < std::ssize(ratios_db); ++ratio) {
      const TrialBatch levelled = batch.levelled_for(ratios_db[ratio]);
      const at::Tensor sources = levelled.clean();
      for (int64_t target = 0; target < 2; ++target) {
        const auto place = [&](const at::Tensor& all) { return all.select(-1, ratio).select(1, target); };
        const at::Tensor mixture = models::spectrogram_of(levelled.mixture(ratios_db[ratio], target));
        place(unprocessed).copy_(correlate(mixture, sources.select(1, target)));
        place(equalised).copy_(
            correlate(mixture.sub(cuts[target].unsqueeze(1)).relu_().unsqueeze(1), sources));
      }
    }
    if (done == 0) {
      label_tensor(results, "example_clean", clean[0], {"source", "frequency", "time"});
      label_tensor(results, "example_mixture", models::spectrogram_of(batch.mixture())[0],
                   {"frequency", "time"});
      label_tensor(results, "example_audio", models::waveforms_of(batch.mixture(), models::kClipSamples)[0],
                   {"sample"});
    }
    return std::vector{correlate(clean.select(1, 0), clean.select(1, 1)).mul(-2).add(2), unprocessed,
                       equalised};
  };
  const std::vector<at::Tensor> found = run_trials(task, trials, at::kFloat, measure);
  // The last dimension of these is the ratio, which the results have only if the sweep sets one.
  const auto label_by_ratio = [&](const std::string& name, const at::Tensor& values,
                                  std::vector<std::string> dimensions) {
    if (ratios_db[0]) dimensions.emplace_back("tmr_db");
    label_tensor(results, name, ratios_db[0] ? values : values.squeeze(-1), dimensions);
  };
  label_tensor(results, "perfect_ami", found[0], {"trial"});
  label_tensor(results, "fixed_gain", cuts.mul(-10), {"attended", "frequency"}, "dB");
  label_by_ratio("mixture_correlation", found[1], {"trial", "source"});
  label_by_ratio("fixed_gain_correlation", found[2], {"trial", "attended", "source"});
  label_by_ratio("fixed_gain_ami", ami_of(found[2].movedim(-1, 1)), {"trial"});
}

}  // namespace cocktail::attention
