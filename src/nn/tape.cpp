#include "nn/tape.hpp"

#include <ATen/ops/ones.h>

#include "core/errors.hpp"

namespace cocktail::nn {

Variable Tape::input(const at::Tensor& image) {
  const at::Tensor data =
      image.dim() == 4
          ? backend_.allocate(image.sizes()).copy_(image)
          : backend_.allocate({image.size(0), image.size(1), image.size(2), kChannelGroup}).zero_();
  if (image.dim() == 3) data.select(3, 0).copy_(image);
  return std::make_shared<Node>(Node{.value = {data}, .wants_gradient = false});
}

at::Tensor Tape::output(const Variable& variable) const {
  ensure(variable->value.norm == nullptr, "an output must be stored");
  return variable->value.data.select(3, 0).to(backend_.parameter_options());
}

Variable Tape::convolve(const Variable& x, const Parameter& filter, const Tail& tail) {
  return apply(
      x, tail, [&](const Epilogue& epilogue) { return backend_.convolve(x->value, filter, epilogue); },
      [&backend = backend_, &filter](const Prologue& gradient, const Prologue& value,
                                     const Epilogue* epilogue) {
        return backend.convolve_backward(gradient, value, filter, epilogue);
      });
}

Variable Tape::resize(const Variable& x, const Resize& resize, const Tail& tail) {
  return apply(
      x, tail,
      [&](const Epilogue& epilogue) { return backend_.resample(x->value, resize.forward, epilogue); },
      [&backend = backend_, &resize](const Prologue& gradient, const Prologue&, const Epilogue* epilogue) {
        return epilogue != nullptr ? backend.resample(gradient, resize.backward, *epilogue) : at::Tensor();
      });
}

Variable Tape::gate(const Variable& x, const at::Tensor& gains, const at::Tensor& gains_gradient,
                    const std::function<at::Tensor()>& through_gains) {
  return apply(
      x, {}, [&](const Epilogue& epilogue) { return backend_.gate(x->value, gains, epilogue); },
      [=, &backend = backend_](const Prologue& gradient, const Prologue& value, const Epilogue* epilogue) {
        backend.gate_backward(gradient, value, gains_gradient);
        if (epilogue == nullptr) return at::Tensor();
        Epilogue own = *epilogue;
        if (through_gains) {
          ensure(!own.addend.defined(), "a variable that makes its own gains has another reader");
          backend.finish_backward();
          own.addend = through_gains();
        }
        return backend.gate(gradient, gains, own);
      });
}

Variable Tape::first_images(const Variable& x, int64_t count) {
  ensure(x->value.norm == nullptr, "only a stored variable can be cut");
  return apply(
      x, {}, [&](const Epilogue&) { return x->value.data.narrow(0, 0, count); },
      [&backend = backend_, count](const Prologue& gradient, const Prologue& value,
                                   const Epilogue* epilogue) {
        const at::Tensor whole = backend.allocate(value.data.sizes());
        whole.slice(0, 0, count).copy_(gradient.data);
        whole.slice(0, count).zero_();
        // A gate of ones does nothing but run the epilogue.
        const at::Tensor ones =
            at::ones({whole.size(0), whole.size(1), whole.size(3)}, backend.parameter_options());
        return backend.gate({whole}, ones, *epilogue);
      });
}

Variable Tape::apply(const Variable& x, const Tail& tail, const Forward& forward, Backward backward) {
  const at::Tensor y = forward({.addend = tail.partial ? tail.partial->value.data : at::Tensor(),
                                .norm = mode_ == Mode::kTraining ? tail.norm : nullptr});
  auto result = std::make_shared<Node>(Node{.value = {y, tail.norm}});
  if (tail.residual) result->value = {backend_.add_relu(y, *tail.norm, tail.residual->value)};
  if (mode_ == Mode::kInference) return result;

  if (tail.norm != nullptr) {
    result->closing = {
        .norm = tail.norm, .normalised = y, .rectified = tail.residual ? result->value.data : at::Tensor()};
  }
  ++x->readers;
  if (tail.residual) ++tail.residual->readers;
  steps_.push_back({x, tail, result, std::move(backward)});
  return result;
}

void Tape::retrace(const Step& step) const {
  const Node& result = *step.result;
  ensure(result.readers == 0 && result.gradient.data.defined(), "a variable does not reach the output");
  if (const Variable& residual = step.tail.residual; residual && residual->wants_gradient) {
    // Handing the tensor over costs nothing, but then another reader must be left to finish it.
    ensure(--residual->readers > 0 || residual->closing.norm == nullptr,
           "a residual must be read before it is added");
    at::Tensor& sum = residual->gradient.data;
    sum = sum.defined() ? sum.add(result.gradient.data) : result.gradient.data;
  }
  if (step.tail.partial) step.tail.partial->gradient = result.gradient;

  Node& x = *step.x;
  Epilogue epilogue = --x.readers == 0 ? x.closing : Epilogue{};
  epilogue.addend = x.gradient.data;
  x.gradient = {step.backward(result.gradient, x.value, x.wants_gradient ? &epilogue : nullptr),
                epilogue.norm, epilogue.normalised};
  if (mode_ == Mode::kFrozen && epilogue.norm != nullptr) {
    // These two terms of the gradient come through the batch's statistics.
    epilogue.norm->state[kGradientShift].zero_();
    epilogue.norm->state[kGradientInput].zero_();
  }
}

void Tape::backward(const Variable& variable, const at::Tensor& gradient) {
  variable->gradient = input(gradient)->value;
  try {
    for (; !steps_.empty(); steps_.pop_back()) {
      retrace(steps_.back());
      *steps_.back().result = {};  // Frees its tensors, whoever still holds the variable.
    }
  } catch (...) {
    backend_.finish_backward();  // Work under way may still be reading tensors that are about to be freed.
    throw;
  }
  backend_.finish_backward();
}

}  // namespace cocktail::nn
