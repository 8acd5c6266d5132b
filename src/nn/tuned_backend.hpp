#pragma once

#include "nn/backend.hpp"

namespace cocktail::nn {

/// Makes the outputs and hands bare views to `Kernels`, whose activations are of type Kernels::Value and
/// working weights of Kernels::Weight.
template <class Kernels>
class TunedBackend : public Backend {
 public:
  using Backend::Backend;

  at::Tensor convolve(const Prologue& x, const Parameter& filter, const Epilogue& epilogue) override {
    at::Tensor out = allocate({x.data.size(0), x.data.size(1), x.data.size(2), filter.value.size(2)});
    kernels().convolve(view(x), view(filter), view(epilogue, out, shape_of(out)));
    return out;
  }

  at::Tensor convolve_backward(const Prologue& gradient, const Prologue& x, const Parameter& filter,
                               const Epilogue* epilogue) override {
    at::Tensor out = epilogue != nullptr ? allocate(x.data.sizes()) : at::Tensor();
    kernels().convolve_backward(view(gradient), view(x), view(filter),
                                view(epilogue != nullptr ? *epilogue : Epilogue{}, out, shape_of(x.data)));
    return out;
  }

  at::Tensor resample(const Prologue& x, const Resampling& resampling, const Epilogue& epilogue) override {
    at::Tensor out = allocate(resampling.output_sizes(x.data));
    kernels().resample(view(x), resampling.input_shape(x.data), resampling.view(),
                       view(epilogue, out, resampling.output_shape(x.data)));
    return out;
  }

  at::Tensor add_relu(const at::Tensor& y, const Norm& norm, const Prologue& residual) override {
    at::Tensor out = allocate(y.sizes());
    kernels().add_relu(view(Prologue{y, &norm}), view(residual), view({}, out, shape_of(out)));
    return out;
  }

  at::Tensor gate(const Prologue& x, const at::Tensor& gains, const Epilogue& epilogue) override {
    at::Tensor out = allocate(x.data.sizes());
    kernels().gate(view(x), {floats_of(gains), gains.stride(0)}, view(epilogue, out, shape_of(out)));
    return out;
  }

  void gate_backward(const Prologue& gradient, const Prologue& x, const at::Tensor& out) override {
    kernels().gate_backward(view(gradient), view(x), shape_of(x.data), {floats_of(out), out.stride(0)});
  }

  void adam(const Parameter& parameter, const at::Tensor& mean, const at::Tensor& square,
            const at::Tensor& rates) override {
    const bool has_copy = parameter.working.scalar_type() != at::kFloat;
    kernels().adam({floats_of(parameter.value), has_copy ? values_of<Weight>(parameter.working) : nullptr,
                    floats_of(parameter.gradient), floats_of(mean), floats_of(square), floats_of(rates),
                    static_cast<size_t>(mean.numel())});
  }

 protected:
  virtual Kernels& kernels() = 0;

 private:
  using Value = typename Kernels::Value;
  using Weight = typename Kernels::Weight;

  template <class T = Value>
  static T* values_of(const at::Tensor& tensor) {
    return tensor.defined() ? static_cast<T*>(tensor.data_ptr()) : nullptr;
  }

  static float* floats_of(const at::Tensor& tensor) { return tensor.data_ptr<float>(); }

  static Shape shape_of(const at::Tensor& image) {
    const auto size = [&](int axis) { return static_cast<int>(image.size(axis)); };
    return {size(0), size(1), size(2), size(3)};
  }

  static PrologueView<Value> view(const Prologue& prologue) {
    return {values_of(prologue.data), values_of(prologue.normalised),
            prologue.norm != nullptr ? floats_of(prologue.norm->state) : nullptr};
  }

  static FilterView<Weight> view(const Parameter& filter) {
    const Shape sizes = shape_of(filter.value);
    return {values_of<Weight>(filter.working), floats_of(filter.gradient), sizes.height * sizes.height,
            sizes.width, sizes.channels};
  }

  static NormView view(const Norm& norm) {
    const Parameter* residual = norm.residual_bias;
    return {.state = floats_of(norm.state),
            .weight = floats_of(norm.weight->value),
            .bias = floats_of(norm.bias->value),
            .residual_bias = residual != nullptr ? floats_of(residual->value) : nullptr,
            .weight_gradient = floats_of(norm.weight->gradient),
            .bias_gradient = floats_of(norm.bias->gradient),
            .residual_bias_gradient = residual != nullptr ? floats_of(residual->gradient) : nullptr,
            .running_mean = floats_of(norm.running_mean->value),
            .running_variance = floats_of(norm.running_variance->value)};
  }

  static EpilogueView<Value> view(const Epilogue& epilogue, const at::Tensor& out, Shape shape) {
    return {.out = values_of(out),
            .shape = shape,
            .addend = values_of(epilogue.addend),
            .normalised = values_of(epilogue.normalised),
            .rectified = values_of(epilogue.rectified),
            .norm = epilogue.norm != nullptr ? view(*epilogue.norm) : NormView{}};
  }
};

}  // namespace cocktail::nn
