#include "studies/attention/training/examples.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include "models/spectrogram.hpp"

namespace cocktail::attention {

at::Tensor batch_table(const speech::MixtureTable& examples, int64_t batch, const ClipBank& clips) {
  const at::Tensor places = clips.places_of(examples);
  std::vector<int64_t> targets(examples.size());
  for (size_t row = 0; row < targets.size(); ++row) targets[row] = examples[row][0].talker;
  const at::Tensor rows =
      at::cat({at::tensor(targets, at::kLong).to(places.device()).unsqueeze(1), places}, 1);
  return rows.view({rows.size(0) / batch, batch, rows.size(1)}).transpose(1, 2).contiguous();
}

void PairExamples::leave_uncued(double share, RandomKey key) {
  if (share == 0) return;
  Random random(key);
  std::vector<float> cued(batches_.size(0) * batches_.size(2));
  for (float& example : cued) example = random.uniform() < share ? 0 : 1;
  cued_ = at::tensor(cued).view({batches_.size(0), batches_.size(2), 1}).to(embeddings_.options());
}

models::Batch PairExamples::batch(const nn::Optimiser& optimiser) const {
  const at::Tensor rows = optimiser.current(batches_);
  const at::Tensor mixture = stfts_[rows[1]];
  const at::Tensor target = models::spectrogram_of(mixture);
  if (!embeddings_.defined()) return {target, target};
  for (int64_t masker = 2; masker < rows.size(0); ++masker) mixture.add_(stfts_[rows[masker]]);
  models::Batch batch{models::spectrogram_of(mixture), target, embeddings_.index_select(0, rows[0])};
  if (cued_.defined()) {
    batch.cued = optimiser.current(cued_);
    batch.target = batch.input.lerp(target, batch.cued.unsqueeze(2));
  }
  return batch;
}

}  // namespace cocktail::attention
