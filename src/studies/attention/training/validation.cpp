#include "studies/attention/training/validation.hpp"

#include <ATen/ops/full.h>

#include <algorithm>
#include <cmath>

#include "studies/attention/evaluation/trials.hpp"

namespace cocktail::attention {

Validation::Validation(const speech::MixtureTable& trials, int64_t steps, int64_t count) : trials_(trials) {
  for (int64_t i = 1; i <= count && trials.size() > 0; ++i) {
    const int64_t step = (i * steps + count - 1) / count;
    if (!is_due(step)) steps_.push_back(step);
  }
  scores = at::full({2, std::ssize(steps_)}, NAN, at::kFloat);
}

bool Validation::is_due(int64_t step) const { return std::ranges::binary_search(steps_, step); }

void Validation::measure(const engine::TaskContext& task, int64_t step, const models::Model& model,
                         const nn::BackendChoice& choice) {
  // A network of its own leaves the one in training untouched, and scores just as the tests will.
  const models::TrainedNetwork network(model, choice);
  const std::vector<at::Tensor> found =
      measure_trials(task, trials_, network.parameter_options(), [&](const TrialBatch& batch, double) {
        return score(network, batch, {network.variant().has_gate()}, models::Unattended::kOne, {}, [] {});
      });
  const at::Tensor own = scores.select(1, std::ranges::find(steps_, step) - steps_.begin());
  own[0].copy_(found[1].mean());
  own[1].copy_(ami_of(found[0]).mean());
}

double Validation::latest_loss() const {
  const at::Tensor known = scores[0].masked_select(scores[0].isfinite());
  return known.numel() == 0 ? NAN : known[-1].item<double>();
}

void Validation::label(store::Dataset& results) const {
  if (steps_.empty()) return;
  results.scale("validation_step", steps_);
  label_tensor(results, "validation_loss", scores[0], {"repeat", "validation_step"});
  label_tensor(results, "validation_ami", scores[1], {"repeat", "validation_step"});
}

}  // namespace cocktail::attention
