#include "nn/muon.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/linalg_svd.h>
#include <ATen/ops/logspace.h>
#include <ATen/ops/randn.h>
#include <gtest/gtest.h>

#include "nn/optimiser.hpp"

namespace cocktail::nn {
namespace {

/// What Muon makes of a PyTorch weight, by way of its singular values in double precision.
at::Tensor by_singular_values(const at::Tensor& weight) {
  const auto [left, values, right] = at::linalg_svd(weight.flatten(1).to(at::kDouble), false);
  at::Tensor s = values.div(values.norm());
  for (int step = 0; step < 5; ++step) s = s.mul(3.4445).sub(s.pow(3).mul(4.775)).add(s.pow(5).mul(2.0315));
  return left.mul(s).mm(right).view(weight.sizes());
}

/// Layers whose gradients have singular values over three decades, with no gradient in their padding.
class Training {
 public:
  explicit Training(bool with_muon) {
    layers.convolution("padded", 5, 21, 3);
    layers.convolution("tall", 16, 128, 1);
    layers.convolution("widest", 64, 64, 3);
    layers.convolution("too_wide", 72, 72, 3);
    layers.norm("norm", 8);
    layers.allocate(backend->parameter_options(), backend->working());
    layers.initialise(RandomKey(1));
    optimiser_ = std::make_unique<Optimiser>(*backend, layers.parameters.all(), std::array{0.5, 0.25},
                                             with_muon ? Muon(layers.filters, 3) : Muon());
  }

  /// Returns the gradients, and how far the values fell.
  std::pair<StateDict, StateDict> step() {
    StateDict gradients = layers.parameters.values();
    for (auto& [name, tensor] : gradients) {
      const at::Tensor rows = at::logspace(0, -3, tensor.size(0));
      tensor = at::randn(tensor.sizes(), generator_).transpose(0, -1).mul(rows).transpose(0, -1);
    }
    StateDict fall = layers.parameters.values();
    layers.parameters.load(gradients);  // Only values can be loaded by name.
    layers.parameters.all().gradient.copy_(layers.parameters.all().value);
    layers.parameters.load(fall);
    optimiser_->step(at::randn({}));
    for (const auto& [name, tensor] : layers.parameters.values()) fall[name].sub_(tensor);
    return {gradients, fall};
  }

  std::unique_ptr<Backend> backend = make_backend({});
  Layers layers;

 private:
  std::unique_ptr<Optimiser> optimiser_;
  at::Generator generator_ = at::detail::createCPUGenerator(1);
};

TEST(Muon, MovesNarrowFiltersAlongTheirOrthogonalisedMomentum) {
  Training training(true);
  const StateDict start = training.layers.parameters.values();
  const auto [first, first_fall] = training.step();
  const auto [second, second_fall] = training.step();
  for (const char* name : {"padded.weight", "tall.weight", "widest.weight"}) {
    const auto expect_close = [&](const at::Tensor& found, const at::Tensor& expected) {
      EXPECT_LT(found.sub(expected).norm().div(expected.norm()).item<double>(), 1e-3) << name;
    };
    expect_close(first_fall.at(name), by_singular_values(first.at(name)).add(start.at(name), 0.1).mul(1.5));
    const at::Tensor ahead = first.at(name).mul(0.081).add(second.at(name).mul(0.19));
    expect_close(second_fall.at(name),
                 by_singular_values(ahead).add(start.at(name).sub(first_fall.at(name)), 0.1).mul(0.75));
  }
  EXPECT_EQ(training.layers.filters[0]->value.count_nonzero().item<int64_t>(), 5 * 21 * 9);
}

TEST(Muon, LeavesTheRestToAdam) {
  Training both(true);
  Training adam(false);
  for (int step = 0; step < 2; ++step) {
    const StateDict found = both.step().second;
    const StateDict expected = adam.step().second;
    for (const char* name : {"too_wide.weight", "norm.weight", "norm.bias"})
      EXPECT_TRUE(found.at(name).equal(expected.at(name))) << name;
  }
}

}  // namespace
}  // namespace cocktail::nn
