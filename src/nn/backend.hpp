#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>

#include "nn/layers.hpp"
#include "nn/precision.hpp"
#include "nn/resampling.hpp"
#include "nn/stream.hpp"

namespace cocktail::nn {

/// A tensor, and what an operation does to it while loading it. Batch normalisation is applied there, so
/// neither its output nor its input's gradient is ever stored. Tensors are contiguous (batch, height, width,
/// padded channels).
///
///   norm  normalised  value
///   no    no          data
///   yes   no          relu(norm(data))
///   yes   yes         the gradient of `normalised`, where `data` is that of norm(normalised)
struct Prologue {
  at::Tensor data;
  const Norm* norm = nullptr;
  at::Tensor normalised;
};

/// What an operation does with its result on the way out, in this order. All parts are optional.
/// tape.hpp follows prologues and epilogues through a ResBlock.
struct Epilogue {
  /// A tensor of the result's shape to add to it. Forward, it is the convolution of a joined input's other
  /// part. Backward, it is the gradient that the input has already received from its other readers.
  at::Tensor addend;
  /// Forward: takes its batch statistics from the result.
  const Norm* norm = nullptr;
  /// Backward, with `norm`: the result is the gradient of relu(norm(normalised)), or of `rectified` where a
  /// residual came before the ReLU. It is passed back through the ReLU, and `norm` gets its gradients.
  at::Tensor normalised;
  at::Tensor rectified;
};

/// The primitives that networks are made of. Each result depends only on the arguments, never on threads or
/// timing. The portable back end is plain ATen, and the others are tested against it.
class Backend {
 public:
  Backend(int gpu, Precision precision);
  virtual ~Backend() = default;

  /// The type and device of activations.
  const at::TensorOptions& activations() const { return activations_; }
  /// The type and device of the copies of parameters that convolutions read.
  virtual const at::TensorOptions& working() const { return activations_; }
  /// The type and device of parameters, statistics and losses.
  const at::TensorOptions& parameter_options() const { return parameter_options_; }
  virtual at::Tensor allocate(at::IntArrayRef sizes);

  /// 3×3 with zero padding, or 1×1. The filter is (taps, taps, out, in).
  virtual at::Tensor convolve(const Prologue& x, const Parameter& filter, const Epilogue& epilogue) = 0;
  /// Sets the filter's gradient, by finish_backward() at the latest. Given an epilogue, returns the gradient
  /// of x.
  virtual at::Tensor convolve_backward(const Prologue& gradient, const Prologue& x, const Parameter& filter,
                                       const Epilogue* epilogue) = 0;
  virtual at::Tensor resample(const Prologue& x, const Resampling& resampling, const Epilogue& epilogue) = 0;
  /// relu(norm(y) + residual).
  virtual at::Tensor add_relu(const at::Tensor& y, const Norm& norm, const Prologue& residual) = 0;
  /// x times gains (batch, height, channels), whose last two dimensions are contiguous.
  virtual at::Tensor gate(const Prologue& x, const at::Tensor& gains, const Epilogue& epilogue) = 0;
  /// Sets `out`, laid out like gains, to the sum over width of gradient × x, by finish_backward() at the
  /// latest.
  virtual void gate_backward(const Prologue& gradient, const Prologue& x, const at::Tensor& out) = 0;
  virtual void finish_backward() {}

  /// One step on all of `parameter`. `rates` begins with the two factors of adam_update().
  virtual void adam(const Parameter& parameter, const at::Tensor& mean, const at::Tensor& square,
                    const at::Tensor& rates) = 0;

 private:
  StreamScope stream_;
  at::TensorOptions activations_;
  at::TensorOptions parameter_options_;
};

struct BackendChoice {
  /// The index of a GPU, or -1 for the CPU.
  int gpu = -1;
  Precision precision = Precision::kFp32;
  /// Plain ATen even where there is a tuned form, which is for fp32 and bf16 on a CPU, and bf16 on a GPU.
  bool portable = false;
  /// Asked before each operation on a CPU.
  std::function<int()> threads = [] { return 1; };
};

/// A back end serves the thread that made it, and must outlive the tensors made while it exists.
std::unique_ptr<Backend> make_backend(const BackendChoice& choice);

}  // namespace cocktail::nn
