#pragma once

#include <span>

#include "nn/backend.hpp"
#include "nn/muon.hpp"

namespace cocktail::nn {

/// Adam, and for some filters perhaps Muon, on a fixed schedule. The step number, the rates and the losses
/// stay on the device, so that a step never waits for it and can be replayed.
class Optimiser {
 public:
  /// `parameters` is one vector, from a ParameterSet. There is one learning rate for each step. `muon`'s
  /// filters lie within it.
  Optimiser(Backend& backend, Parameter parameters, std::span<const double> learning_rates, Muon muon = {});

  /// Multiplies Adam's rate by `factor`, from this parameter to the last. A call that starts further on
  /// overrides that.
  void scale_rate_from(const Parameter& first, double factor);

  /// The coming step's row of a table with a row for each step.
  at::Tensor current(const at::Tensor& table) const { return table.index_select(0, step_).squeeze(0); }
  /// Applies the parameters' gradients and records the loss.
  void step(const at::Tensor& loss);

  int64_t steps() const { return losses_.size(0); }
  /// (steps), zero for those still to come.
  const at::Tensor& losses() const { return losses_; }
  /// The float tensors, parameters included, that together with the step number are the whole state.
  StateDict state() const;
  /// Call it after overwriting the tensors of state().
  void resume_at(int64_t step);

 private:
  Backend& backend_;
  Parameter parameters_;
  Muon muon_;
  /// Where each run of parameters with a rate of its own begins, and the factors for a row of rates_.
  std::map<int64_t, at::Tensor> groups_;
  at::Tensor mean_;
  at::Tensor square_;
  at::Tensor rates_;
  at::Tensor losses_;
  at::Tensor step_;
};

}  // namespace cocktail::nn
