#pragma once

#include "models/model_file.hpp"
#include "models/network.hpp"
#include "nn/optimiser.hpp"
#include "studies/attention/corpus/clip_bank.hpp"
#include "studies/attention/tensors.hpp"

namespace cocktail::attention {

/// (step, 1 + source, example), on the bank's device: each example's target talker, and then its sources'
/// places.
at::Tensor batch_table(const speech::MixtureTable& examples, int64_t batch, const ClipBank& clips);

/// Takes the optimiser's steps from the task's checkpoint, if it has one, to the end. `other_state` is
/// whatever else the steps change. `step` gets its number, from 1. The losses are shown beside the task's
/// progress.
void run_steps(engine::TaskContext& task, nn::Optimiser& optimiser, nn::StateDict other_state,
               const std::function<void(int64_t)>& step, const std::function<double()>& validation_loss = {});

/// One step of phase 2 or, if the network has attention, of phase 3, on the optimiser's row of batch_table().
void training_step(const models::Network& network, nn::Optimiser& optimiser, const at::Tensor& batches,
                   const ClipBank& stfts, const at::Tensor& embeddings);

/// Fails the task if training has diverged.
void require_finite(const nn::StateDict& state);

}  // namespace cocktail::attention
