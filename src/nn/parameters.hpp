#pragma once

#include <ATen/core/Tensor.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "core/random.hpp"

namespace cocktail::nn {

/// Tensors on the CPU, named and shaped as in PyTorch.
using StateDict = std::map<std::string, at::Tensor>;

struct Parameter {
  at::Tensor value;
  at::Tensor gradient;
  /// The value in the back end's working precision. It is the value itself if that is the same.
  at::Tensor working;

  /// Call it after changing the value in place.
  void refresh() const;
  /// Part of a vector.
  Parameter slice(int64_t start, int64_t length) const;
};

struct ParameterSpec {
  /// Parameters with one name are the parts of one PyTorch tensor, along its dimension 1.
  std::string name;
  /// In the order in which they are stored.
  std::vector<int64_t> sizes;
  /// With padding, if there is any.
  std::vector<int64_t> padded_sizes;
  /// The shape of the Parameter's tensors, if it is not `padded_sizes`.
  std::vector<int64_t> used_sizes;
  /// The permutation of `sizes` that gives PyTorch's order, if that differs.
  std::vector<int64_t> order;
  /// Initial values are uniform in centre ± spread.
  double centre = 0;
  double spread = 0;
};

/// Parameters that lie end to end in one buffer, so that an optimiser step or a checkpoint is one operation.
class ParameterSet {
 public:
  /// The result has no tensors until allocate().
  const Parameter& add(ParameterSpec spec);
  /// Makes the buffers, all zero.
  void allocate(const at::TensorOptions& options, const at::TensorOptions& working);
  void initialise(RandomKey key);

  /// All parameters as one vector, or those from `first` to `last` inclusive.
  const Parameter& all() const { return all_; }
  Parameter span(const Parameter& first, const Parameter& last) const;
  /// Without padding.
  int64_t count() const;

  StateDict values() const { return gather(&Parameter::value); }
  StateDict gradients() const { return gather(&Parameter::gradient); }
  /// Sets the parameters that `state` names, and leaves the others.
  void load(const StateDict& state);

 private:
  struct Entry {
    ParameterSpec spec;
    Parameter parameter;
  };

  StateDict gather(at::Tensor Parameter::* field) const;

  std::deque<Entry> entries_;
  Parameter all_;
};

}  // namespace cocktail::nn
