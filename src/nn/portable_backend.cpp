#include <ATen/TensorOperators.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_backward.h>
#include <ATen/ops/var_mean.h>

#include "nn/backends.hpp"

namespace cocktail::nn {
namespace {

at::Tensor channels_first(const at::Tensor& image) { return image.permute({0, 3, 1, 2}); }
at::Tensor channels_last(const at::Tensor& image) { return image.permute({0, 2, 3, 1}); }

at::Tensor weight_of(const Parameter& filter) {
  return filter.working.permute({2, 3, 0, 1}).contiguous(at::MemoryFormat::ChannelsLast);
}

/// Exchanges dimensions 2 and 3 of `image` seen with these sizes, which blocks or unblocks it.
at::Tensor reblock(const at::Tensor& image, at::IntArrayRef seen_as, at::IntArrayRef sizes) {
  return image.reshape(seen_as).transpose(2, 3).reshape(sizes);
}

at::Tensor normalise(const at::Tensor& y, const Norm& norm) {
  return y * norm.state[kScale] + norm.state[kShift];
}

double pixels(const at::Tensor& image) {
  return static_cast<double>(image.size(0) * image.size(1) * image.size(2));
}

void take_statistics(const at::Tensor& y, const Norm& norm) {
  const auto [variance, mean] = at::var_mean(y, {0, 1, 2}, false);
  const at::Tensor inverse = (variance + kNormEpsilon).rsqrt();
  const at::Tensor scale = norm.weight->value * inverse;
  norm.state[kMean].copy_(mean);
  norm.state[kInverseDeviation].copy_(inverse);
  norm.state[kScale].copy_(scale);
  norm.state[kShift].copy_(norm.bias->value - mean * scale);
  if (norm.residual_bias != nullptr) norm.state[kShift].add_(norm.residual_bias->value);
  norm.running_mean->value.lerp_(mean, kNormMomentum);
  norm.running_variance->value.lerp_(variance * (pixels(y) / (pixels(y) - 1)), kNormMomentum);
}

void take_gradients(const at::Tensor& dz, const at::Tensor& y, const Norm& norm) {
  const at::Tensor scale = norm.state[kScale];
  const at::Tensor inverse = norm.state[kInverseDeviation];
  norm.bias->gradient.copy_(dz.sum({0, 1, 2}));
  norm.weight->gradient.copy_((dz * (y - norm.state[kMean])).sum({0, 1, 2}) * inverse);
  if (norm.residual_bias != nullptr) norm.residual_bias->gradient.copy_(norm.bias->gradient);
  const at::Tensor input = scale * inverse * norm.weight->gradient / -pixels(y);
  norm.state[kGradientScale].copy_(scale);
  norm.state[kGradientInput].copy_(input);
  norm.state[kGradientShift].copy_(scale * norm.bias->gradient / -pixels(y) - input * norm.state[kMean]);
}

class PortableBackend final : public Backend {
 public:
  using Backend::Backend;

  at::Tensor convolve(const Prologue& x, const Parameter& filter, const Epilogue& epilogue) override {
    const int64_t pad = filter.value.size(0) / 2;
    return write(channels_last(at::convolution(operand(x), weight_of(filter), {}, {1, 1}, {pad, pad}, {1, 1},
                                               false, {0, 0}, 1)),
                 epilogue);
  }

  at::Tensor convolve_backward(const Prologue& gradient, const Prologue& x, const Parameter& filter,
                               const Epilogue* epilogue) override {
    const int64_t pad = filter.value.size(0) / 2;
    const auto [dx, dw, db] =
        at::convolution_backward(operand(gradient), operand(x), weight_of(filter), std::nullopt, {1, 1},
                                 {pad, pad}, {1, 1}, false, {0, 0}, 1, {epilogue != nullptr, true, false});
    filter.gradient.copy_(dw.permute({2, 3, 0, 1}));
    return epilogue != nullptr ? write(channels_last(dx), *epilogue) : at::Tensor();
  }

  at::Tensor resample(const Prologue& x, const Resampling& resampling, const Epilogue& epilogue) override {
    const Shape in = resampling.input_shape(x.data);
    const Shape out = resampling.output_shape(x.data);
    at::Tensor image = read(x);
    if (resampling.from().blocked) {
      image =
          reblock(image, {in.batch, in.height / 2, in.width / 2, 2, -1}, {in.batch, in.height, in.width, -1});
    }
    image = resampling.rows().matmul(image.flatten(2)).view({out.batch, out.height, in.width, -1});
    image = resampling.columns().matmul(image);
    if (resampling.to().blocked) {
      image =
          reblock(image, {out.batch, out.height / 2, 2, out.width / 2, -1}, resampling.output_sizes(x.data));
    }
    return write(image, epilogue);
  }

  at::Tensor add_relu(const at::Tensor& y, const Norm& norm, const Prologue& residual) override {
    return write((normalise(y, norm) + read(residual)).relu(), {});
  }

  at::Tensor gate(const Prologue& x, const at::Tensor& gains, const Epilogue& epilogue) override {
    return write(read(x) * gains.unsqueeze(2), epilogue);
  }

  void gate_backward(const Prologue& gradient, const Prologue& x, const at::Tensor& out) override {
    out.copy_((read(gradient) * read(x)).sum(2));
  }

  void adam(const Parameter& parameter, const at::Tensor& mean, const at::Tensor& square,
            const at::Tensor& rates) override {
    mean.lerp_(parameter.gradient, 1 - kAdamBeta1);
    square.lerp_(parameter.gradient.square(), 1 - kAdamBeta2);
    parameter.value.sub_(mean * rates[0] / (square.sqrt() * rates[1] + kAdamEpsilon));
    parameter.working.copy_(parameter.value);
  }

 private:
  at::Tensor read(const Prologue& prologue) const {
    if (prologue.norm == nullptr) return prologue.data.to(parameter_options());
    if (!prologue.normalised.defined()) return normalise(prologue.data, *prologue.norm).relu();
    const at::Tensor& state = prologue.norm->state;
    return prologue.data * state[kGradientScale] + prologue.normalised * state[kGradientInput] +
           state[kGradientShift];
  }

  at::Tensor operand(const Prologue& prologue) const {
    return channels_first(read(prologue).to(activations()));
  }

  at::Tensor write(at::Tensor result, const Epilogue& epilogue) const {
    if (epilogue.addend.defined()) result = result.to(parameter_options()) + epilogue.addend;
    result = result.to(activations()).contiguous();
    if (epilogue.normalised.defined()) {
      result = result * ((epilogue.rectified.defined() ? epilogue.rectified
                                                       : normalise(epilogue.normalised, *epilogue.norm)) > 0);
      take_gradients(result.to(parameter_options()), epilogue.normalised, *epilogue.norm);
    } else if (epilogue.norm != nullptr) {
      take_statistics(result.to(parameter_options()), *epilogue.norm);
    }
    return result;
  }
};

}  // namespace

std::unique_ptr<Backend> make_portable_backend(int gpu, Precision precision) {
  return std::make_unique<PortableBackend>(gpu, precision);
}

}  // namespace cocktail::nn
