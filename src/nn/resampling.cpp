#include "nn/resampling.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/upsample_linear1d.h>
#include <ATen/ops/upsample_nearest1d.h>

namespace cocktail::nn {
namespace {

at::Tensor matrix_of(Resampling::Method method, int64_t from, int64_t to, const at::TensorOptions& options) {
  const at::Tensor impulses = at::eye(from, at::kDouble).unsqueeze(0);
  const at::Tensor responses = method == Resampling::Method::kBilinear
                                   ? at::upsample_linear1d(impulses, {to}, false)
                                   : at::upsample_nearest1d(impulses, {to});
  return responses[0].t().to(options);
}

}  // namespace

Resampling::Axis::Axis(const at::Tensor& dense) : matrix(dense.contiguous()) {
  const at::Tensor values = dense.cpu();
  const at::Tensor used = values.ne(0).to(at::kInt);
  const at::Tensor starts = used.argmax(1);
  const at::Tensor counts = used.sum(1);  // Both methods use neighbouring inputs only.
  const at::Tensor taps = starts.unsqueeze(1).add(at::arange(counts.max().item<int64_t>()));
  identity = values.equal(at::eye(values.size(0), values.options()));
  first = starts.to(dense.device(), at::kInt);
  count = counts.to(dense.device(), at::kInt);
  weights = at::constant_pad_nd(values, {0, taps.size(1)}).gather(1, taps).to(dense.device(), at::kFloat);
}

AxisView Resampling::Axis::view() const {
  return {first.data_ptr<int>(), count.data_ptr<int>(), weights.data_ptr<float>(),
          static_cast<int>(weights.size(1)), identity};
}

Resampling::Resampling(Method method, ImageSize from, ImageSize to, const at::TensorOptions& options)
    : Resampling(from, to, matrix_of(method, from.height, to.height, options),
                 matrix_of(method, from.width, to.width, options)) {}

Resampling Resampling::adjoint() const { return {to_, from_, rows().t(), columns().t()}; }

ResamplingView Resampling::view() const {
  return {rows_.view(), columns_.view(), from_.blocked, to_.blocked};
}

Shape Resampling::input_shape(const at::Tensor& input) const {
  return {static_cast<int>(input.size(0)), static_cast<int>(from_.height), static_cast<int>(from_.width),
          static_cast<int>(input.size(3) / (from_.blocked ? 4 : 1))};
}

Shape Resampling::output_shape(const at::Tensor& input) const {
  const Shape shape = input_shape(input);
  return {shape.batch, static_cast<int>(to_.height), static_cast<int>(to_.width), shape.channels};
}

std::vector<int64_t> Resampling::output_sizes(const at::Tensor& input) const {
  const auto [batch, height, width, channels] = output_shape(input);
  if (to_.blocked) return {batch, height / 2, width / 2, 4 * channels};
  return {batch, height, width, channels};
}

}  // namespace cocktail::nn
