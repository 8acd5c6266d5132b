#pragma once

#include <ATen/core/Tensor.h>

#include "nn/views.hpp"

namespace cocktail::nn {

struct ImageSize {
  int64_t height;
  int64_t width;
  /// Stored as (height / 2, width / 2, 4 × channels), so that a 2×2 convolution with stride 2 is a 1×1 one.
  bool blocked = false;
};

/// A linear map of images that acts on rows and columns apart.
class Resampling {
 public:
  /// Bilinear is with half-pixel centres and no antialiasing. Both are as in PyTorch's `interpolate`.
  enum class Method { kBilinear, kNearest };

  Resampling(Method method, ImageSize from, ImageSize to, const at::TensorOptions& options);
  /// The transposed map, which carries gradients back.
  Resampling adjoint() const;

  const ImageSize& from() const { return from_; }
  const ImageSize& to() const { return to_; }
  /// Dense (to, from) matrices.
  const at::Tensor& rows() const { return rows_.matrix; }
  const at::Tensor& columns() const { return columns_.matrix; }
  ResamplingView view() const;

  /// The shapes of the two images, whether or not they are blocked, given the stored input.
  Shape input_shape(const at::Tensor& input) const;
  Shape output_shape(const at::Tensor& input) const;
  /// The sizes with which the output is stored.
  std::vector<int64_t> output_sizes(const at::Tensor& input) const;

 private:
  struct Axis {
    explicit Axis(const at::Tensor& dense);
    AxisView view() const;

    at::Tensor matrix;
    at::Tensor first;
    at::Tensor count;
    at::Tensor weights;
    bool identity;
  };

  Resampling(ImageSize from, ImageSize to, const at::Tensor& rows, const at::Tensor& columns)
      : from_(from), to_(to), rows_(rows), columns_(columns) {}

  ImageSize from_;
  ImageSize to_;
  Axis rows_;
  Axis columns_;
};

}  // namespace cocktail::nn
