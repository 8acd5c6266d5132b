#include "nn/parameters.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <c10/util/accumulate.h>

#include <span>

#include "core/errors.hpp"
#include "nn/views.hpp"

namespace cocktail::nn {
namespace {

/// Rounded up, so that every parameter starts on a vector boundary.
int64_t stored_size(const ParameterSpec& spec) {
  return (c10::multiply_integers(spec.padded_sizes) + kChannelGroup - 1) / kChannelGroup * kChannelGroup;
}

at::Tensor as_in_pytorch(at::Tensor stored, const ParameterSpec& spec) {
  stored = stored.view(spec.padded_sizes);
  for (int64_t axis = 0; axis < stored.dim(); ++axis) stored = stored.narrow(axis, 0, spec.sizes[axis]);
  return spec.order.empty() ? stored : stored.permute(spec.order);
}

}  // namespace

void Parameter::refresh() const {
  if (working.data_ptr() != value.data_ptr()) working.copy_(value);
}

Parameter Parameter::slice(int64_t start, int64_t length) const {
  return {value.narrow(0, start, length), gradient.narrow(0, start, length),
          working.narrow(0, start, length)};
}

const Parameter& ParameterSet::add(ParameterSpec spec) {
  if (spec.padded_sizes.empty()) spec.padded_sizes = spec.sizes;
  if (spec.used_sizes.empty()) spec.used_sizes = spec.padded_sizes;
  return entries_.emplace_back(Entry{std::move(spec)}).parameter;
}

void ParameterSet::allocate(const at::TensorOptions& options, const at::TensorOptions& working) {
  int64_t total = 0;
  for (const Entry& entry : entries_) total += stored_size(entry.spec);
  all_ = {at::zeros({total}, options), at::zeros({total}, options)};
  all_.working = all_.value.to(working);

  int64_t start = 0;
  for (auto& [spec, parameter] : entries_) {
    const Parameter flat = all_.slice(start, c10::multiply_integers(spec.padded_sizes));
    parameter = {flat.value.view(spec.used_sizes), flat.gradient.view(spec.used_sizes),
                 flat.working.view(spec.used_sizes)};
    start += stored_size(spec);
  }
}

void ParameterSet::initialise(RandomKey key) {
  std::map<std::string, int> parts;
  for (const auto& [spec, parameter] : entries_) {
    const at::Tensor target = as_in_pytorch(parameter.value, spec);
    const at::Tensor values = at::empty(target.sizes(), at::kFloat);
    Random random(key.child(spec.name, parts[spec.name]++));
    for (float& value : std::span(values.data_ptr<float>(), values.numel())) {
      value = static_cast<float>(spec.centre + spec.spread * (2 * random.uniform() - 1));
    }
    target.copy_(values);
  }
  all_.refresh();
}

Parameter ParameterSet::span(const Parameter& first, const Parameter& last) const {
  const int64_t start = first.value.storage_offset();
  return all_.slice(start, last.value.storage_offset() + last.value.numel() - start);
}

int64_t ParameterSet::count() const {
  int64_t total = 0;
  for (const Entry& entry : entries_) total += c10::multiply_integers(entry.spec.sizes);
  return total;
}

StateDict ParameterSet::gather(at::Tensor Parameter::* field) const {
  StateDict state;
  for (const auto& [spec, parameter] : entries_) {
    const at::Tensor part = as_in_pytorch(parameter.*field, spec).clone(at::MemoryFormat::Contiguous).cpu();
    at::Tensor& whole = state[spec.name];
    whole = whole.defined() ? at::cat({whole, part}, 1) : part;
  }
  return state;
}

void ParameterSet::load(const StateDict& state) {
  std::map<std::string, int64_t> taken;
  for (const auto& [spec, parameter] : entries_) {
    const auto found = state.find(spec.name);
    if (found == state.end()) continue;
    const at::Tensor target = as_in_pytorch(parameter.value, spec);
    at::Tensor source = found->second;
    if (target.dim() > 1) {
      source = source.narrow(1, taken[spec.name], target.size(1));
      taken[spec.name] += target.size(1);
    }
    ensure(source.sizes() == target.sizes(), spec.name + " has the wrong shape");
    target.copy_(source.to(target.device()));
  }
  all_.refresh();
}

}  // namespace cocktail::nn
