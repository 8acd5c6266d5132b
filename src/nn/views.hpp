#pragma once

#include <cmath>
#include <cstddef>

#ifdef __CUDACC__
#define COCKTAIL_ANY_DEVICE __host__ __device__
#else
#define COCKTAIL_ANY_DEVICE
#endif

/// The arguments of backend.hpp as bare pointers, and the scalar formulas, for the CPU and CUDA kernels.
namespace cocktail::nn {

/// Channel counts are padded to a multiple of this. The padding holds zeros and gets zero gradients.
inline constexpr int kChannelGroup = 8;

inline constexpr double kNormEpsilon = 1e-5;
inline constexpr double kNormMomentum = 0.1;
inline constexpr double kAdamBeta1 = 0.9;
inline constexpr double kAdamBeta2 = 0.999;
inline constexpr double kAdamEpsilon = 1e-8;

COCKTAIL_ANY_DEVICE constexpr int ceiling(int value, int step) { return (value + step - 1) / step; }
constexpr int round_up(int value, int step) { return ceiling(value, step) * step; }

/// Rows of Norm::state, each a value per channel. With y the input and dz the output's gradient,
/// output = kScale·y + kShift, and dy = kGradientScale·dz + kGradientShift + kGradientInput·y.
enum NormRow {
  kScale,
  kShift,
  kMean,
  kInverseDeviation,
  kGradientScale,
  kGradientShift,
  kGradientInput,
  kNormRows
};

struct Shape {
  int batch;
  int height;
  int width;
  int channels;

  COCKTAIL_ANY_DEVICE int pixels() const { return batch * height * width; }
};

template <class T>
struct PrologueView {
  const T* data;
  const T* normalised;
  const float* state;
};

struct NormView {
  float* state;
  const float* weight;
  const float* bias;
  const float* residual_bias;
  float* weight_gradient;
  float* bias_gradient;
  float* residual_bias_gradient;
  float* running_mean;
  float* running_variance;
};

template <class T>
struct EpilogueView {
  T* out;
  Shape shape;
  const T* addend;
  const T* normalised;
  const T* rectified;
  /// Its state is null if no sums are wanted.
  NormView norm;
};

/// (taps, out, in), where taps is 9 or 1.
template <class T>
struct FilterView {
  const T* weights;
  float* gradient;
  int taps;
  int out;
  int in;
};

/// (batch, height, channels).
struct GainsView {
  float* data;
  ptrdiff_t batch_stride;
};

template <class T>
struct AdamView {
  float* value;
  /// Gets a copy of the value, unless it is null.
  T* working;
  const float* gradient;
  float* mean;
  float* square;
  const float* rates;
  size_t size;
};

/// For each output index: the first input index, how many follow on from it, and their weights,
/// which zeros fill up to max_count.
struct AxisView {
  const int* first;
  const int* count;
  const float* weights;
  int max_count;
  /// Whether each output is just the input of its index.
  bool identity;
};

struct ResamplingView {
  AxisView rows;
  AxisView columns;
  bool blocked_input;
  bool blocked_output;
};

/// Where a pixel lies within its image. A blocked image keeps the four pixels of each 2×2 block together.
COCKTAIL_ANY_DEVICE inline int pixel_index(int row, int column, int width, bool blocked) {
  return blocked ? (row & ~1) * width + (column & ~1) * 2 + (row & 1) * 2 + (column & 1)
                 : row * width + column;
}

/// Turns one channel's sums, as an epilogue took them, into its coefficients. Forward, they are Σy and Σy²,
/// and the running statistics move; backward, they are Σdz and Σdz·y, and the parameters get their gradients.
template <class T>
COCKTAIL_ANY_DEVICE inline void finish_channel(const EpilogueView<T>& epilogue, int c, double sum,
                                               double products) {
  const NormView& norm = epilogue.norm;
  const double count = epilogue.shape.pixels();
  const auto state = [&](NormRow row) -> float& { return norm.state[row * epilogue.shape.channels + c]; };
  if (epilogue.normalised == nullptr) {
    const double mean = sum / count;
    const double variance = fmax(products / count - mean * mean, 0.0);
    const double inverse = 1 / sqrt(variance + kNormEpsilon);
    const double scale = norm.weight[c] * inverse;
    const double shift = norm.bias[c] + (norm.residual_bias ? norm.residual_bias[c] : 0.0) - mean * scale;
    const double running_mean = norm.running_mean[c];
    const double running_variance = norm.running_variance[c];
    state(kScale) = scale;
    state(kShift) = shift;
    state(kMean) = mean;
    state(kInverseDeviation) = inverse;
    norm.running_mean[c] = running_mean + kNormMomentum * (mean - running_mean);
    norm.running_variance[c] =
        running_variance + kNormMomentum * (variance * count / (count - 1) - running_variance);
  } else {
    const double scale = state(kScale);
    const double mean = state(kMean);
    const double inverse = state(kInverseDeviation);
    const double weight_gradient = (products - mean * sum) * inverse;
    const double input = -scale * inverse * weight_gradient / count;
    state(kGradientScale) = scale;
    state(kGradientShift) = -scale * sum / count - input * mean;
    state(kGradientInput) = input;
    norm.weight_gradient[c] = weight_gradient;
    norm.bias_gradient[c] = sum;
    if (norm.residual_bias) norm.residual_bias_gradient[c] = sum;
  }
}

/// `rate` is the learning rate over 1 - β₁ᵗ, and `correction` is 1 / √(1 - β₂ᵗ).
COCKTAIL_ANY_DEVICE inline void adam_update(float& value, float gradient, float& mean, float& square,
                                            float rate, float correction) {
  mean += static_cast<float>(1 - kAdamBeta1) * (gradient - mean);
  square += static_cast<float>(1 - kAdamBeta2) * (gradient * gradient - square);
  value -= rate * mean / (sqrtf(square) * correction + static_cast<float>(kAdamEpsilon));
}

}  // namespace cocktail::nn
