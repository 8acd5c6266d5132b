#include "nn/layers.hpp"

#include <ATen/ops/zeros.h>

#include <cmath>

namespace cocktail::nn {
namespace {

double spread(int64_t fan_in) { return 1 / std::sqrt(static_cast<double>(fan_in)); }

}  // namespace

void Norm::use_running_statistics() const {
  const at::Tensor deviation = running_variance->value.add(kNormEpsilon).sqrt();
  const at::Tensor scale = weight->value.div(deviation);
  state[kMean].copy_(running_mean->value);
  state[kInverseDeviation].copy_(deviation.reciprocal());
  state[kScale].copy_(scale);
  state[kShift].copy_(bias->value.sub(running_mean->value.mul(scale)));
  if (residual_bias != nullptr) state[kShift].add_(residual_bias->value);
}

const Parameter& Layers::convolution(const std::string& name, int64_t in, int64_t out, int64_t taps,
                                     int64_t fan_in) {
  return add_filter({.name = name + ".weight",
                     .sizes = {taps, taps, out, in},
                     .padded_sizes = {taps, taps, padded(out), padded(in)},
                     .order = {2, 3, 0, 1},
                     .spread = spread(fan_in > 0 ? fan_in : in * taps * taps)});
}

const Parameter& Layers::strided_convolution(const std::string& name, int64_t channels) {
  return add_filter({.name = name + ".weight",
                     .sizes = {channels, 2, 2, channels},
                     .padded_sizes = {padded(channels), 2, 2, padded(channels)},
                     .used_sizes = {1, 1, padded(channels), 4 * padded(channels)},
                     .order = {0, 3, 1, 2},
                     .spread = spread(4 * channels)});
}

const Parameter& Layers::transposed_convolution(const std::string& name, int64_t channels) {
  return add_filter({.name = name + ".weight",
                     .sizes = {2, 2, channels, channels},
                     .padded_sizes = {2, 2, padded(channels), padded(channels)},
                     .used_sizes = {1, 1, 4 * padded(channels), padded(channels)},
                     .order = {3, 2, 0, 1},
                     .spread = spread(4 * channels)});
}

const Parameter& Layers::bias(const std::string& name, int64_t channels, int64_t fan_in) {
  return parameters.add({.name = name + ".bias",
                         .sizes = {channels},
                         .padded_sizes = {padded(channels)},
                         .spread = spread(fan_in)});
}

const Norm& Layers::norm(const std::string& name, int64_t channels, const Parameter* residual_bias) {
  const auto add = [&](ParameterSet& set, const char* part, double value) {
    return &set.add(
        {.name = name + part, .sizes = {channels}, .padded_sizes = {padded(channels)}, .centre = value});
  };
  return norms_.emplace_back(Norm{add(parameters, ".weight", 1), add(parameters, ".bias", 0), residual_bias,
                                  add(statistics, ".running_mean", 0), add(statistics, ".running_var", 1)});
}

void Layers::allocate(const at::TensorOptions& options, const at::TensorOptions& working) {
  parameters.allocate(options, working);
  statistics.allocate(options, options);
  for (Norm& norm : norms_) norm.state = at::zeros({kNormRows, norm.weight->value.size(0)}, options);
}

void Layers::initialise(RandomKey key) {
  parameters.initialise(key);
  statistics.initialise(key);
}

void Layers::use_running_statistics() const {
  for (const Norm& norm : norms_) norm.use_running_statistics();
}

StateDict Layers::state() const {
  StateDict state = parameters.values();
  state.merge(statistics.values());
  return state;
}

void Layers::load(const StateDict& state) {
  parameters.load(state);
  statistics.load(state);
}

}  // namespace cocktail::nn
