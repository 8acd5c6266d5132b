#pragma once

#include "nn/optimiser.hpp"
#include "studies/attention/tensors.hpp"

namespace cocktail::attention {

/// Takes the optimiser's steps from the task's checkpoint, if it has one, to the end. `other_state` is
/// whatever else the steps change. `step` gets its number, from 1. The losses are shown beside the task's
/// progress.
void run_steps(engine::TaskContext& task, nn::Optimiser& optimiser, nn::StateDict other_state,
               const std::function<void(int64_t)>& step, const std::function<double()>& validation_loss = {});

/// Fails the task if training has diverged.
void require_finite(const nn::StateDict& state);

}  // namespace cocktail::attention
