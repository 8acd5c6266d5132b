#include "studies/attention/trials.hpp"

#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <cmath>

namespace cocktail::attention {

at::Tensor TrialBatch::clean() const { return models::spectrogram_of(at::stack(stfts, 1)); }

TrialBatch TrialBatch::levelled_for(TargetToMasker ratio_db) const {
  if (!ratio_db) return *this;
  const at::Tensor gain = level_ratio.sqrt().view({-1, 1, 1, 1});
  return {first, {stfts[0].div(gain), stfts[1].mul(gain)}, level_ratio.div(level_ratio)};
}

at::Tensor TrialBatch::mixture(TargetToMasker ratio_db, size_t target) const {
  return stfts[target].add(stfts[1 - target], std::pow(10, -ratio_db.value_or(0) / 20));
}

void for_each_batch(engine::TaskContext& task, std::span<const ClipPair> trials,
                    const at::TensorOptions& options, const std::function<void(const TrialBatch&)>& body) {
  const Stfts corpora = corpus_stfts(task, at::kFloat);
  const auto levels = [&](size_t talker) { return at::tensor(task.input(talker).array<double>("rms")); };
  const std::array rms = {levels(0), levels(1)};
  // On a CPU, a few trials at a time keep the activations in the cache.
  const size_t size = options.device().is_cpu() ? 4 : 20;
  for (size_t first = 0; first < trials.size(); first += size) {
    const size_t end = std::min(first + size, trials.size());
    const auto select = [&](const std::array<at::Tensor, 2>& all, size_t talker) {
      std::vector<int64_t> clips;
      for (size_t trial = first; trial < end; ++trial) clips.push_back(trials[trial][talker]);
      return all[talker].index_select(0, at::tensor(clips, at::kLong)).to(options);
    };
    body({static_cast<int64_t>(first),
          {select(corpora, 0), select(corpora, 1)},
          select(rms, 0).div(select(rms, 1))});
    task.progress(static_cast<double>(end) / static_cast<double>(trials.size()));
    if (task.may_cut_short()) break;
  }
}

}  // namespace cocktail::attention
