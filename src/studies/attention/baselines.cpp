// What can be said of the trials without a network.
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include "models/front_end.hpp"
#include "models/unmixing.hpp"
#include "studies/attention/tasks.hpp"
#include "studies/attention/trials.hpp"

namespace cocktail::attention {
namespace {

/// (talker, frequency): the cut a that brings max(mixture − a, 0) nearest to the talker's spectrogram on
/// pairs of training clips, by squared error. One unit is 10 dB.
at::Tensor best_cuts(const Stfts& stfts, const Split& split) {
  constexpr int64_t kMostPairs = 400;
  constexpr int64_t kCuts = 601;
  constexpr double kStep = 0.01;
  // Up to a constant, the error is the sum of m² − 2mt − 2a(m − t) + a² over the cells where m ≥ a. So three
  // histograms over m give it for every cut at once.
  const at::Tensor sums = at::zeros({2, 3, models::kBins, kCuts}, at::kDouble);
  const int64_t pairs = std::min(kMostPairs, std::max(split.training(0), split.training(1)));
  for (int64_t pair = 0; pair < pairs; ++pair) {
    const auto clip = [&](size_t talker) {
      return stfts[talker][Split::kFirstTraining + pair * split.training(talker) / pairs];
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
  const at::Tensor cuts = best_cuts(corpus_stfts(task, at::kFloat), split);
  const at::Tensor perfect = at::empty({std::ssize(trials)}, at::kFloat);
  const at::Tensor unprocessed = at::empty({std::ssize(trials), 2, std::ssize(ratios_db)}, at::kFloat);
  const at::Tensor equalised = at::empty({std::ssize(trials), 2, 2, std::ssize(ratios_db)}, at::kFloat);
  for_each_batch(task, trials, at::kFloat, [&](const TrialBatch& batch) {
    const at::Tensor clean = batch.clean();
    batch.part_of(perfect, 0).copy_(correlate(clean.select(1, 0), clean.select(1, 1)).mul(-2).add(2));
    for (int64_t ratio = 0; ratio < std::ssize(ratios_db); ++ratio) {
      const TrialBatch levelled = batch.levelled_for(ratios_db[ratio]);
      const at::Tensor sources = levelled.clean();
      for (int64_t target = 0; target < 2; ++target) {
        const auto place = [&](const at::Tensor& all) {
          return batch.part_of(all, 0).select(-1, ratio).select(1, target);
        };
        const at::Tensor mixture = models::spectrogram_of(levelled.mixture(ratios_db[ratio], target));
        place(unprocessed).copy_(correlate(mixture, sources.select(1, target)));
        place(equalised).copy_(
            correlate(mixture.sub(cuts[target].unsqueeze(1)).relu_().unsqueeze(1), sources));
      }
    }
    if (batch.first > 0) return;
    write_tensor(task.output(), "example_clean", clean[0]);
    write_tensor(task.output(), "example_mixture", models::spectrogram_of(batch.mixture())[0]);
    write_tensor(task.output(), "example_audio",
                 models::waveforms_of(batch.mixture(), models::kClipSamples)[0]);
  });
  write_tensor(task.output(), "perfect_ami", perfect);
  write_tensor(task.output(), "mixture_correlation", unprocessed);
  write_tensor(task.output(), "fixed_gain", cuts.mul(-10));
  write_tensor(task.output(), "fixed_gain_correlation", equalised);
}

}  // namespace cocktail::attention
