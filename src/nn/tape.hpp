#pragma once

#include "nn/backend.hpp"

namespace cocktail::nn {

/// An activation within a Tape.
struct Node {
  Prologue value;
  bool wants_gradient = true;
  /// Operations that read it and have yet to pass a gradient back.
  int readers = 0;
  Prologue gradient;
  /// How the last reader finishes the gradient.
  Epilogue closing;
};
using Variable = std::shared_ptr<Node>;

/// What follows a linear operation: relu(norm(result + partial) + residual). Without a norm there is no ReLU
/// and no residual.
struct Tail {
  const Norm* norm = nullptr;
  Variable residual;
  /// The convolution of the other part of a joined input. It must have no other reader.
  Variable partial;
};

/// A Resampling and its adjoint.
struct Resize {
  explicit Resize(Resampling resampling) : forward(std::move(resampling)), backward(forward.adjoint()) {}

  Resampling forward;
  Resampling backward;
};

/// One run through a network. In training it records its operations, so that backward() can retrace them with
/// sums of gradients, ReLUs and norms folded into the neighbouring operations.
///
/// For example, a ResBlock is out = relu(norm2(y2) + x), where y2 = conv2(relu(norm1(y1))) and y1 = conv1(x).
/// Forward, it stores only y1, y2 and out:
///
///   operation  prologue (while loading)  epilogue (while storing)
///   conv1      x                         y1; its sums give norm1's scale and shift
///   conv2      relu(norm1(y1))           y2; its sums give norm2's scale and shift
///   add_relu   norm2(y2) and x           out
///
/// Backward, let dz1 and dz2 be the gradients of the norms' outputs. The gradient of a norm's input is
/// dy = a·dz + b + c·y, where a, b and c follow from Σdz and Σdz·y (see NormRow). So one operation takes
/// those sums as it stores dz, and the next computes dy as it loads, and dy is never stored:
///
///   operation          prologue             epilogue
///   out's last reader  its own              zeroes its result where out is 0; stores dz2; sums for norm2
///   conv2              dy2 from dz2 and y2  zeroes it where norm1(y1) ≤ 0; stores dz1; sums for norm1
///   conv1              dy1 from dz1 and y1  adds dz2, which is the residual's gradient; stores that of x
///
/// add_relu has no backward operation at all. Each convolution also loads its forward input, through the
/// forward prologue, for its filter's gradient. If x came from another ResBlock, conv1 is that block's "last
/// reader", and its epilogue goes on as in the first row: Node::closing holds what it must do.
class Tape {
 public:
  /// kFrozen gives gradients like kTraining, but through norms that keep the statistics that they have.
  enum class Mode { kTraining, kFrozen, kInference };

  Tape(Backend& backend, Mode mode) : backend_(backend), mode_(mode) {}

  /// Makes a variable of (batch, height, width, padded channels), or a one-channel one of the first three.
  Variable input(const at::Tensor& image);
  /// A one-channel variable as (batch, height, width).
  at::Tensor output(const Variable& variable) const;

  Variable convolve(const Variable& x, const Parameter& filter, const Tail& tail = {});
  Variable resize(const Variable& x, const Resize& resize, const Tail& tail = {});
  /// `gains_gradient` is set by backward(). If the gains were made from x, `through_gains` is called as soon
  /// as that is so, and returns the further gradient that x gets in that way. x may then have no other
  /// reader.
  Variable gate(const Variable& x, const at::Tensor& gains, const at::Tensor& gains_gradient = {},
                const std::function<at::Tensor()>& through_gains = {});
  /// The first `count` images of the batch.
  Variable first_images(const Variable& x, int64_t count);

  /// Sets all parameters' gradients, given that of a stored variable, in a form that input() takes.
  void backward(const Variable& variable, const at::Tensor& gradient);

 private:
  using Forward = std::function<at::Tensor(const Epilogue&)>;
  /// From the result's gradient and the input's value to the input's gradient, if there is an epilogue for
  /// it.
  using Backward =
      std::function<at::Tensor(const Prologue& gradient, const Prologue& x, const Epilogue* epilogue)>;

  struct Step {
    Variable x;
    Tail tail;
    Variable result;
    Backward backward;
  };

  Variable apply(const Variable& x, const Tail& tail, const Forward& forward, Backward backward);
  void retrace(const Step& step) const;

  Backend& backend_;
  Mode mode_;
  std::vector<Step> steps_;
};

}  // namespace cocktail::nn
