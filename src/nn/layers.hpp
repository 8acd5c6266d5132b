#pragma once

#include "nn/parameters.hpp"
#include "nn/views.hpp"

namespace cocktail::nn {

inline int64_t padded(int64_t channels) {
  return (channels + kChannelGroup - 1) / kChannelGroup * kChannelGroup;
}

/// Batch normalisation.
struct Norm {
  const Parameter* weight;
  const Parameter* bias;
  /// The bias of a convolution whose result is added after this norm, or null. It joins the norm's shift.
  const Parameter* residual_bias;
  const Parameter* running_mean;
  const Parameter* running_variance;
  /// (kNormRows, channels): the coefficients of the pass in progress.
  at::Tensor state;

  /// Sets those from the running statistics and the parameters as they are now.
  void use_running_statistics() const;
};

/// Makes a network's layers, with PyTorch's names and initial distributions, and holds their tensors.
class Layers {
 public:
  /// `fan_in` defaults to in × taps². Give it when the filter is one part of a convolution of joined inputs.
  const Parameter& convolution(const std::string& name, int64_t in, int64_t out, int64_t taps,
                               int64_t fan_in = 0);
  /// 2×2 with stride 2, stored as a 1×1 convolution from a blocked image.
  const Parameter& strided_convolution(const std::string& name, int64_t channels);
  /// Transposed 2×2 with stride 2, stored as a 1×1 convolution to a blocked image.
  const Parameter& transposed_convolution(const std::string& name, int64_t channels);
  const Parameter& bias(const std::string& name, int64_t channels, int64_t fan_in);
  const Norm& norm(const std::string& name, int64_t channels, const Parameter* residual_bias = nullptr);

  void allocate(const at::TensorOptions& options, const at::TensorOptions& working);
  void initialise(RandomKey key);
  /// Makes the norms use their running statistics, as they are now, until the next training pass.
  void use_running_statistics() const;

  StateDict state() const;
  void load(const StateDict& state);

  ParameterSet parameters;
  /// The norms' running statistics.
  ParameterSet statistics;
  /// Those of all convolutions, in the order in which they were made.
  std::vector<const Parameter*> filters;

 private:
  const Parameter& add_filter(ParameterSpec spec) {
    return *filters.emplace_back(&parameters.add(std::move(spec)));
  }

  std::deque<Norm> norms_;
};

}  // namespace cocktail::nn
