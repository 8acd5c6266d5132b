#pragma once

#include "studies/attention/tensors.hpp"

namespace cocktail::attention {

/// Some consecutive trials of a task.
struct TrialBatch {
  /// The part of a result that is this batch's, where `dimension` is that of all the task's trials.
  at::Tensor part_of(const at::Tensor& all, int64_t dimension) const {
    return all.narrow(dimension, first, stfts[0].size(0));
  }
  /// The spectrograms (trial, source, frequency, time).
  at::Tensor clean() const;
  /// For a set ratio, both talkers are first brought to the geometric mean of their RMS levels. A mixture's
  /// level then does not give its target away, and at 0 dB both targets meet the same mixture.
  TrialBatch levelled_for(TargetToMasker ratio_db) const;
  /// The STFTs of the mixtures, in which the talker who is not `target` is turned down by the ratio.
  at::Tensor mixture(TargetToMasker ratio_db = {}, size_t target = 0) const;

  int64_t first;
  Stfts stfts;
  /// (trial): sp1's RMS over sp2's.
  at::Tensor level_ratio;
};

/// Goes through trials of the corpora that are a task's first two inputs, and reports the progress.
void for_each_batch(engine::TaskContext& task, std::span<const ClipPair> trials,
                    const at::TensorOptions& options, const std::function<void(const TrialBatch&)>& body);

}  // namespace cocktail::attention
