// The operations that make each pixel by itself, the gates' gradient, and Adam.
#include <algorithm>

#include "nn/cuda/groups.cuh"

namespace cocktail::nn::cuda {
namespace {

constexpr int kMostGroups = 16;

struct AddRelu {
  /// How many blocks without sums fit the registers of a multiprocessor.
  static constexpr int kResident = 3;
  In y;
  In residual;

  __device__ auto bind(Shape shape, int channel) const {
    return [y = Reader(y, shape.channels, channel),
            residual = Reader(residual, shape.channels, channel)](int pixel) {
      const Reader::Raw raws[] = {y.fetch(pixel), residual.fetch(pixel)};
      Group sum = y.value(raws[0], false);
      const Group added = residual.value(raws[1]);
      COCKTAIL_FOR_GROUP(i) sum.v[i] = fmaxf(sum.v[i] + added.v[i], 0.0F);
      return sum;
    };
  }
};

__device__ inline float* gains_of_row(const GainsView& gains, Shape shape, int row) {
  return gains.data + row / shape.height * gains.batch_stride + row % shape.height * shape.channels;
}

struct Gate {
  static constexpr int kResident = 3;
  In x;
  GainsView gains;

  __device__ auto bind(Shape shape, int channel) const {
    return [this, shape, channel, x = Reader(x, shape.channels, channel)](int pixel) {
      const Group gain = load_floats(gains_of_row(gains, shape, pixel / shape.width) + channel);
      Group value = x.value(x.fetch(pixel));
      COCKTAIL_FOR_GROUP(i) value.v[i] *= gain.v[i];
      return value;
    };
  }
};

struct Resample {
  static constexpr int kResident = 2;
  In x;
  Shape from;
  ResamplingView map;

  __device__ auto bind(Shape to, int channel) const {
    return [this, to, x = Reader(x, to.channels, channel)](int pixel) {
      const int image = pixel / (to.height * to.width);
      const int within = pixel % (to.height * to.width);
      const int block = within / 4;
      const int row = map.blocked_output ? block / (to.width / 2) * 2 + within / 2 % 2 : within / to.width;
      const int column = map.blocked_output ? block % (to.width / 2) * 2 + within % 2 : within % to.width;
      const int top = map.rows.first[row];
      const int left = map.columns.first[column];
      const int rows = map.rows.count[row];
      const int columns = map.columns.count[column];
      Group sum = {};
      // Two by two, which is all that a forward pass needs, with the four loads under way together.
      for (int r = 0; r < rows; r += 2) {
        for (int c = 0; c < columns; c += 2) {
          Reader::Raw raws[4];
          float weights[4];
#pragma unroll
          for (int tap = 0; tap < 4; ++tap) {
            const int i = r + tap / 2;
            const int j = c + tap % 2;
            if (i >= rows || j >= columns) continue;
            raws[tap] = x.fetch(image * from.height * from.width +
                                pixel_index(top + i, left + j, from.width, map.blocked_input));
            weights[tap] = map.rows.weights[row * map.rows.max_count + i] *
                           map.columns.weights[column * map.columns.max_count + j];
          }
#pragma unroll
          for (int tap = 0; tap < 4; ++tap) {
            if (r + tap / 2 >= rows || c + tap % 2 >= columns) continue;
            const Group value = x.value(raws[tap]);
            COCKTAIL_FOR_GROUP(i) sum.v[i] = fmaf(weights[tap], value.v[i], sum.v[i]);
          }
        }
      }
      return sum;
    };
  }
};

/// `operation.bind(shape, channel)` gives a function from a pixel to that group's value.
template <class Operation, Sums kSums>
__global__ void __launch_bounds__(kThreads, kSums == Sums::kNone ? Operation::kResident : 2)
    pixelwise_kernel(const __grid_constant__ Operation operation, const __grid_constant__ Out epilogue,
                     int groups, Totals* totals) {
  await_turn();
  const int channel = (blockIdx.y * groups + threadIdx.x % groups) * kChannelGroup;
  Writer<kSums> writer(epilogue, channel);
  if (channel < epilogue.shape.channels) {
    const auto value_at = operation.bind(epilogue.shape, channel);
    const int step = gridDim.x * kThreads / groups;
    for (int pixel = (blockIdx.x * kThreads + threadIdx.x) / groups; pixel < epilogue.shape.pixels();
         pixel += step) {
      const auto raw = writer.fetch(pixel);
      writer.put(pixel, value_at(pixel), raw);
    }
  }
  if constexpr (kSums != Sums::kNone) writer.template finish<kMostGroups>(groups, totals);
}

template <class Operation>
void launch_pixelwise(const Stream& stream, const Operation& operation, const Out& epilogue) {
  const int groups = covering_groups(epilogue.shape.channels, kMostGroups);
  // Each block that has sums adds them to the same totals, so then there are fewer.
  const int most_blocks =
      stream.multiprocessors * (epilogue.norm.state != nullptr ? 2 : Operation::kResident);
  const dim3 blocks(std::min(ceiling(epilogue.shape.pixels(), kThreads / groups), most_blocks),
                    ceiling(epilogue.shape.channels, groups * kChannelGroup));
  const auto function = epilogue.normalised   ? pixelwise_kernel<Operation, Sums::kBackward>
                        : epilogue.norm.state ? pixelwise_kernel<Operation, Sums::kForward>
                                              : pixelwise_kernel<Operation, Sums::kNone>;
  launch(stream, function, blocks, kThreads, 0, operation, epilogue, groups,
         static_cast<Totals*>(stream.memory));
}

/// A warp for each row.
__global__ void gate_gradient_kernel(const __grid_constant__ In gradient, const __grid_constant__ In x,
                                     Shape shape, GainsView out, int groups) {
  const int row = blockIdx.x * kWarps + threadIdx.x / kWarp;
  if (row >= shape.batch * shape.height) return;
  const int lane = threadIdx.x % kWarp;
  const int channel = (blockIdx.y * groups + lane % groups) * kChannelGroup;
  Group sum = {};
  if (channel < shape.channels) {
    const Reader left(gradient, shape.channels, channel);
    const Reader right(x, shape.channels, channel);
    for (int pixel = row * shape.width + lane / groups; pixel < (row + 1) * shape.width;
         pixel += kWarp / groups) {
      const Reader::Raw raws[] = {left.fetch(pixel), right.fetch(pixel)};
      const Group factors[] = {left.value(raws[0]), right.value(raws[1])};
      COCKTAIL_FOR_GROUP(i) sum.v[i] = fmaf(factors[0].v[i], factors[1].v[i], sum.v[i]);
    }
  }
  sum_over_lanes(sum, groups);
  if (lane < groups && channel < shape.channels) store_floats(sum, gains_of_row(out, shape, row) + channel);
}

__global__ void adam_kernel(const AdamView<Bf16> step) {
  await_turn();
  const size_t at = (static_cast<size_t>(blockIdx.x) * kThreads + threadIdx.x) * kChannelGroup;
  if (at >= step.size) return;
  const Group gradient = load_floats(step.gradient + at);
  Group value = load_floats(step.value + at);
  Group mean = load_floats(step.mean + at);
  Group square = load_floats(step.square + at);
  COCKTAIL_FOR_GROUP(i)
  adam_update(value.v[i], gradient.v[i], mean.v[i], square.v[i], step.rates[0], step.rates[1]);
  store_floats(value, step.value + at);
  store_floats(mean, step.mean + at);
  store_floats(square, step.square + at);
  store_bits(pack(value), step.working + at);
}

}  // namespace

void Kernels::resample(const In& x, Shape from, const ResamplingView& resampling, const Out& epilogue) {
  launch_pixelwise(main_, Resample{x, from, resampling}, epilogue);
}

void Kernels::add_relu(const In& y, const In& residual, const Out& epilogue) {
  launch_pixelwise(main_, AddRelu{y, residual}, epilogue);
}

void Kernels::gate(const In& x, GainsView gains, const Out& epilogue) {
  launch_pixelwise(main_, Gate{x, gains}, epilogue);
}

void Kernels::gate_backward(const In& gradient, const In& x, Shape shape, GainsView out) {
  const int groups = covering_groups(shape.channels, kMostGroups);
  const dim3 blocks(ceiling(shape.batch * shape.height, kWarps),
                    ceiling(shape.channels, groups * kChannelGroup));
  launch(fork(), gate_gradient_kernel, blocks, kThreads, 0, gradient, x, shape, out, groups);
}

void Kernels::adam(const AdamView<Bf16>& step) {
  launch(main_, adam_kernel, ceiling(static_cast<int>(step.size / kChannelGroup), kThreads), kThreads, 0,
         step);
}

}  // namespace cocktail::nn::cuda
