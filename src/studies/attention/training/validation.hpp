#pragma once

#include "models/model_file.hpp"
#include "nn/backend.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {

/// Scores a network on the validation trials, at evenly spaced steps of its training.
class Validation {
 public:
  /// The last of the `steps` is always among those. Without trials there are none.
  Validation(const speech::MixtureTable& trials, int64_t steps, int64_t count);

  bool is_due(int64_t step) const;
  /// With attention at every gate, attending to each source in turn.
  void measure(const engine::TaskContext& task, int64_t step, const models::Model& model,
               const nn::BackendChoice& choice);
  /// The last loss that was measured, or NaN.
  double latest_loss() const;
  void label(store::Dataset& results) const;

  /// (2, step): the mean squared error and the AMI. A checkpoint must hold it.
  at::Tensor scores;

 private:
  const speech::MixtureTable& trials_;
  std::vector<int64_t> steps_;
};

}  // namespace cocktail::attention
