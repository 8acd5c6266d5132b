#include "nn/optimiser.hpp"

#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>
#include <ranges>

namespace cocktail::nn {

Optimiser::Optimiser(Backend& backend, Parameter parameters, std::span<const double> learning_rates,
                     Muon muon)
    : backend_(backend),
      parameters_(std::move(parameters)),
      muon_(std::move(muon)),
      mean_(at::zeros_like(parameters_.value)),
      square_(at::zeros_like(mean_)),
      losses_(at::zeros({std::ssize(learning_rates)}, backend.parameter_options())),
      step_(at::zeros({1}, backend.parameter_options().dtype(at::kLong))) {
  std::vector<double> rates;
  for (size_t step = 1; step <= learning_rates.size(); ++step) {
    rates.push_back(learning_rates[step - 1] / (1 - std::pow(kAdamBeta1, step)));
    rates.push_back(1 / std::sqrt(1 - std::pow(kAdamBeta2, step)));
    rates.push_back(learning_rates[step - 1]);
  }
  rates_ = at::tensor(rates, at::kDouble).view({steps(), 3}).to(backend.parameter_options());
}

void Optimiser::scale_rate_from(const Parameter& first, double factor) {
  groups_[first.value.storage_offset() - parameters_.value.storage_offset()] =
      at::tensor({factor, 1.0, factor}, at::kDouble).to(backend_.parameter_options());
}

void Optimiser::step(const at::Tensor& loss) {
  const at::Tensor rates = current(rates_);
  muon_.step(rates[2]);
  int64_t end = mean_.numel();
  const auto adam_from = [&](int64_t start, const at::Tensor& own_rates) {
    // This also refreshes the working copy.
    if (start < end)
      backend_.adam(parameters_.slice(start, end - start), mean_.slice(0, start, end),
                    square_.slice(0, start, end), own_rates);
    end = start;
  };
  for (const auto& [start, factors] : std::views::reverse(groups_)) adam_from(start, rates.mul(factors));
  adam_from(0, rates);
  losses_.index_copy_(0, step_, loss.view({1}));
  step_.add_(1);
}

StateDict Optimiser::state() const {
  StateDict state = muon_.state();
  state.insert(
      {{"parameters", parameters_.value}, {"mean", mean_}, {"square", square_}, {"losses", losses_}});
  return state;
}

void Optimiser::resume_at(int64_t step) {
  step_.fill_(step);
  parameters_.refresh();
}

}  // namespace cocktail::nn
