#pragma once

#include "models/model_file.hpp"
#include "models/network.hpp"
#include "nn/optimiser.hpp"
#include "studies/attention/tensors.hpp"

namespace cocktail::attention {

/// One for each step. docs/attention.md describes the schedules.
std::vector<double> learning_rates(const PhaseSettings& phase);

/// draw_batches() on a device.
at::Tensor batch_table(const Split& split, const PhaseSettings& phase, RandomKey key, at::Device device);

/// Takes the optimiser's steps from the task's checkpoint, if it has one, to the end, and writes `loss`.
/// `other_state` is whatever else the steps change. `step` gets its number, from 1.
void run_steps(engine::TaskContext& task, nn::Optimiser& optimiser, nn::StateDict other_state,
               const std::function<void(int64_t)>& step);

/// One step of phase 2 or, if the network has attention, of phase 3, on the optimiser's row of batch_table().
void training_step(const models::Network& network, nn::Optimiser& optimiser, const at::Tensor& batches,
                   const Stfts& stfts, const at::Tensor& embeddings);

/// Fails the task if training has diverged.
void require_finite(const nn::StateDict& state);

/// The sound of the enrolment and training clips, in the corpora that are a task's first two inputs.
std::vector<models::RecordingSpan> training_spans(const engine::TaskContext& task, const Split& split);

}  // namespace cocktail::attention
