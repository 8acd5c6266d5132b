#include "nn/muon.hpp"

#include <ATen/ops/addmm.h>
#include <ATen/ops/zeros_like.h>

namespace cocktail::nn {
namespace {

constexpr int64_t kMaxSide = 64;
constexpr double kMomentum = 0.9;
constexpr double kWeightDecay = 0.1;

/// Divides by the Frobenius norm, and then takes Jordan's five Newton-Schulz steps, each of which turns a
/// singular value s into as + bs³ + cs⁵. They are worked out on the Gram matrix, which is much the smaller,
/// but needs full fp32.
at::Tensor orthogonalise(const at::Tensor& matrix) {
  constexpr int kSteps = 5;
  constexpr double kA = 3.4445, kB = -4.775, kC = 2.0315;
  if (matrix.size(0) > matrix.size(1)) return orthogonalise(matrix.t()).t();
  const at::Tensor unit = matrix.div(matrix.norm().clamp_min(1e-12));
  at::Tensor gram = unit.mm(unit.t());
  at::Tensor product;
  for (int step = 0; step < kSteps; ++step) {
    const at::Tensor factor = at::addmm(gram, gram, gram, kB, kC);
    factor.diagonal().add_(kA);
    product = step == 0 ? factor : factor.mm(product);
    if (step + 1 < kSteps) gram = factor.mm(gram).mm(factor);
  }
  return product.mm(unit);
}

/// (out, taps, taps, in).
at::Tensor by_output(const at::Tensor& filter) { return filter.permute({2, 0, 1, 3}); }

}  // namespace

Muon::Muon(const std::vector<const Parameter*>& filters, double rate_factor) : rate_factor_(rate_factor) {
  for (const Parameter* filter : filters) {
    const int64_t rows = filter->value.size(2);
    if (std::min(rows, filter->value.numel() / rows) <= kMaxSide)
      filters_.push_back({filter, at::zeros_like(filter->value)});
  }
}

void Muon::step(const at::Tensor& learning_rate) const {
  if (filters_.empty()) return;
  const at::Tensor rate = learning_rate.mul(rate_factor_);
  const at::Tensor kept = rate.mul(-kWeightDecay).add_(1);
  for (const auto& [filter, momentum] : filters_) {
    momentum.lerp_(filter->gradient, 1 - kMomentum);
    const at::Tensor ahead = by_output(filter->gradient.lerp_(momentum, kMomentum));
    by_output(filter->value.mul_(kept))
        .addcmul_(orthogonalise(ahead.flatten(1)).view(ahead.sizes()), rate, -1);
    filter->gradient.zero_();
  }
}

StateDict Muon::state() const {
  StateDict state;
  for (size_t i = 0; i < filters_.size(); ++i) state["momentum_" + std::to_string(i)] = filters_[i].momentum;
  return state;
}

}  // namespace cocktail::nn
