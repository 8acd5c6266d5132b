#pragma once

#include "models/network.hpp"
#include "nn/optimiser.hpp"
#include "studies/attention/corpus/clip_bank.hpp"

namespace cocktail::attention {

/// Where the steps of training get their batches.
class Examples {
 public:
  virtual ~Examples() = default;
  /// How many voices a Batch may name.
  virtual int64_t voices() const { return 0; }
  /// Does the CPU's part for a step, counted from 0.
  virtual void stage(int64_t /*step*/) {}
  /// The optimiser's coming step. On a GPU this never waits, and so can be replayed.
  virtual models::Batch batch(const nn::Optimiser& optimiser) const = 0;
};

/// (step, 1 + source, example), on the bank's device: each example's target talker, and then its sources'
/// places.
at::Tensor batch_table(const speech::MixtureTable& examples, int64_t batch, const ClipBank& clips);

/// Mixtures of a pair's stored clips. The cue is the target's embedding.
class PairExamples final : public Examples {
 public:
  /// Without embeddings, each example is its target alone, for the clean phase.
  PairExamples(ClipBank stfts, const speech::MixtureTable& examples, int64_t batch,
               at::Tensor embeddings = {})
      : stfts_(std::move(stfts)),
        batches_(batch_table(examples, batch, stfts_)),
        embeddings_(std::move(embeddings)) {}

  /// Makes this share of the examples uncued.
  void leave_uncued(double share, RandomKey key);
  models::Batch batch(const nn::Optimiser& optimiser) const override;

 private:
  ClipBank stfts_;
  at::Tensor batches_;
  at::Tensor embeddings_;
  /// (step, example, 1), or undefined.
  at::Tensor cued_;
};

}  // namespace cocktail::attention
