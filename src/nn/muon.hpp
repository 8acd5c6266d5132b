#pragma once

#include "nn/parameters.hpp"

namespace cocktail::nn {

/// Muon (Jordan et al. 2024): a filter (taps, taps, out, in), seen as a matrix of `out` rows, moves along its
/// Nesterov momentum with all singular values brought near 1. So weak directions learn as fast as strong
/// ones.
class Muon {
 public:
  Muon() = default;
  /// Leaves out filters whose matrix has a shorter side of over 64, for which a step costs more than it
  /// gains. The rate is `rate_factor` times Adam's.
  Muon(const std::vector<const Parameter*>& filters, double rate_factor);

  /// Decays and moves the filters' values, and clears their gradients, so that Adam leaves them alone.
  /// `learning_rate` is Adam's, as a scalar.
  void step(const at::Tensor& learning_rate) const;
  StateDict state() const;

 private:
  struct Filter {
    const Parameter* parameter;
    at::Tensor momentum;
  };

  std::vector<Filter> filters_;
  double rate_factor_ = 0;
};

}  // namespace cocktail::nn
