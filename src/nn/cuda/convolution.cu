// A convolution, or its input's gradient, as a matrix product on the tensor cores. A block takes a stretch of
// the FlatLayout and kGroups groups of output channels, and each warp 32 positions of that at a time.
#include <algorithm>
#include <stdexcept>

#include "nn/cuda/tiles.cuh"

namespace cocktail::nn::cuda {
namespace {

constexpr int kItem = 32;
constexpr int kMatrix = kChannelGroup * kChannelGroup;

struct Convolution {
  In x;
  const Bf16* weights;
  Out epilogue;
  FlatLayout layout;
  int taps;
  /// The channels of x, and a power of two that covers their groups.
  int depth;
  int load_groups;
  int positions_per_block;
  Totals* totals;
};

/// Lays the block's weights out as [tap][group][depth group] 8×8 matrices. For the backward pass the taps are
/// mirrored here, and the matrices are transposed as they are loaded.
template <int kGroups, bool kBackward>
__device__ void start_weights(const Convolution& job, Bf16* to) {
  const int width = job.epilogue.shape.channels;
  const int depth_groups = job.depth / kChannelGroup;
  for (int i = threadIdx.x; i < kGroups * job.depth; i += kThreads) {
    const int group = kBackward ? i % kGroups : i / job.depth;
    const int k = kBackward ? i / kGroups : i % job.depth;
    const int column = (blockIdx.y * kGroups + group) * kChannelGroup;
    const bool present = column < width;
    const int from = !present ? 0 : kBackward ? k * width + column : (column + k % 8) * job.depth + k / 8 * 8;
    for (int tap = 0; tap < job.taps; ++tap) {
      start_copy(to + (tap * kGroups + group) * depth_groups * kMatrix + k * kChannelGroup,
                 job.weights + (kBackward ? job.taps - 1 - tap : tap) * job.depth * width + from, present);
    }
  }
}

template <int kDepthGroups, int kGroups, bool kBackward>
__device__ inline void multiply_step(float (&sums)[2][kGroups][4], unsigned rows, unsigned half_step,
                                     unsigned weights, unsigned group_step) {
  unsigned a[2][2 * kDepthGroups];
  load_matrices<2 * kDepthGroups>(a[0], rows);
  load_matrices<2 * kDepthGroups>(a[1], rows + half_step);
#pragma unroll
  for (int g = 0; g < kGroups; ++g) {
    unsigned b[kDepthGroups];
    load_matrices<kDepthGroups, kBackward>(b, weights + g * group_step);
    multiply_add<kDepthGroups>(sums[0][g], a[0], b);
    multiply_add<kDepthGroups>(sums[1][g], a[1], b);
  }
}

/// Each of four neighbouring lanes has two channels of four groups. This gives lane q all of group q.
__device__ inline Group exchange_in_quad(float2 (&pairs)[4]) {
#pragma unroll
  for (int bit = 1; bit <= 2; bit *= 2) {
    const bool upper = threadIdx.x & bit;
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      if (j & bit) continue;
      const float2 sent = upper ? pairs[j] : pairs[j + bit];
      const float2 got = {__shfl_xor_sync(kAllLanes, sent.x, bit), __shfl_xor_sync(kAllLanes, sent.y, bit)};
      pairs[j] = upper ? got : pairs[j];
      pairs[j + bit] = upper ? pairs[j + bit] : got;
    }
  }
  return {pairs[0].x, pairs[0].y, pairs[1].x, pairs[1].y, pairs[2].x, pairs[2].y, pairs[3].x, pairs[3].y};
}

template <int kGroups, bool kBackward>
__global__ void __launch_bounds__(kThreads, 2) convolve_kernel(const __grid_constant__ Convolution job) {
  extern __shared__ __align__(128) Bf16 shared[];
  Bf16* tile = shared + job.taps * kGroups * job.depth * kChannelGroup;
  const int pitch = tile_pitch(job.depth);
  const int first = blockIdx.x * job.positions_per_block;
  const int positions = min(job.positions_per_block, ceiling(job.layout.length - first, kItem) * kItem);
  start_weights<kGroups, kBackward>(job, shared);
  await_turn();
  TileLoad(job.x, job.depth, job.layout, first - job.layout.halo, positions + 2 * job.layout.halo, 0,
           job.load_groups, tile, pitch)
      .finish<6>();
  __syncthreads();

  const int lane = threadIdx.x % kWarp;
  const int channel = (blockIdx.y * kGroups + lane % kGroups) * kChannelGroup;
  const unsigned group_step = job.depth * kChannelGroup * sizeof(Bf16);
  const unsigned half_step = kItem / 2 * pitch * sizeof(Bf16);
  Writer<kBackward ? Sums::kBackward : Sums::kForward> writer(job.epilogue, channel);
  for (int item = threadIdx.x / kWarp * kItem; item < positions; item += kWarps * kItem) {
    // The result is 4 × kGroups pieces of eight rows and one group. In each round a lane writes a row of one.
    int pixels[kGroups];
    Fetched raws[kGroups];
    const auto fetch = [&](int round) {
      const int row = (4 * round + lane % 4) / kGroups * 8 + lane / 4;
      pixels[round] = channel < job.epilogue.shape.channels ? job.layout.pixel(first + item + row) : -1;
      if (pixels[round] >= 0) raws[round] = writer.fetch(pixels[round]);
    };
    constexpr int kEarly = kGroups < 2 ? kGroups : 2;  // As many as the registers hold during the products.
#pragma unroll
    for (int round = 0; round < kEarly; ++round) fetch(round);

    float sums[2][kGroups][4] = {};
    for (int tap = 0; tap < job.taps; ++tap) {
      unsigned rows = shared_address(tile + (item + job.layout.offset(tap) + lane % 16) * pitch +
                                     lane / 16 * kChannelGroup);
      unsigned weights = shared_address(shared + lane % 16 * kChannelGroup) + tap * kGroups * group_step;
#pragma unroll 4
      for (int step = 0; step < job.depth / 16;
           ++step, rows += 16 * sizeof(Bf16), weights += 2 * kMatrix * sizeof(Bf16)) {
        multiply_step<2, kGroups, kBackward>(sums, rows, half_step, weights, group_step);
      }
      if (job.depth % 16 != 0) {
        multiply_step<1, kGroups, kBackward>(sums, rows, half_step, weights, group_step);
      }
    }

#pragma unroll
    for (int round = kEarly; round < kGroups; ++round) fetch(round);
#pragma unroll
    for (int round = 0; round < kGroups; ++round) {
      float2 pairs[4];
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const int eighth = (4 * round + j) / kGroups;
        const float* piece = sums[eighth / 2][j % kGroups] + eighth % 2 * 2;
        pairs[j] = {piece[0], piece[1]};
      }
      const Group value = exchange_in_quad(pairs);
      if (pixels[round] >= 0) writer.put(pixels[round], value, raws[round]);
    }
  }
  writer.template finish<kGroups>(kGroups, job.totals);
}

template <bool kBackward>
void launch_convolution(const Stream& stream, const In& x, const FilterView<Bf16>& filter,
                        const Out& epilogue) {
  constexpr int kFewestItemsEach = 4;
  const int depth = kBackward ? filter.out : filter.in;
  const FlatLayout layout(epilogue.shape, filter.taps);
  const auto columns = [&](int groups) { return ceiling(epilogue.shape.channels, groups * kChannelGroup); };
  const auto items = [&](int groups) { return ceiling(layout.length, kItem) * columns(groups); };
  const auto bytes = [&](int groups, int positions) {
    return static_cast<int>(sizeof(Bf16)) *
           (filter.taps * groups * kChannelGroup * depth + (positions + 2 * layout.halo) * tile_pitch(depth));
  };

  // Wider blocks reuse more, but small layers need narrow ones to have work for every multiprocessor.
  int groups = covering_groups(epilogue.shape.channels, 4);
  while (groups > 1 && (items(groups) < kFewestItemsEach * stream.multiprocessors ||
                        bytes(groups, kItem) > stream.max_shared_bytes))
    groups /= 2;
  if (bytes(groups, kItem) > stream.max_shared_bytes) {
    throw std::runtime_error(
        "a stage is too wide for this GPU's shared memory; set attention.training.precision to fp32");
  }
  // All blocks should be resident at once, two to a multiprocessor if that keeps their warps busy.
  const int resident = items(groups) > kWarps * stream.multiprocessors ? 2 : 1;
  int positions = round_up(
      ceiling(layout.length, std::max(1, resident * stream.multiprocessors / columns(groups))), kItem);
  const int room = bytes(groups, kWarps * kItem) <= stream.max_shared_bytes / 2
                       ? stream.max_shared_bytes / 2 - 2048
                       : stream.max_shared_bytes;
  while (positions > kItem && bytes(groups, positions) > room) positions = round_up(positions / 2, kItem);

  const Convolution job{x,
                        filter.weights,
                        epilogue,
                        layout,
                        filter.taps,
                        depth,
                        covering_groups(depth, kThreads),
                        positions,
                        static_cast<Totals*>(stream.memory)};
  const auto function = groups == 4   ? convolve_kernel<4, kBackward>
                        : groups == 2 ? convolve_kernel<2, kBackward>
                                      : convolve_kernel<1, kBackward>;
  launch(stream, function, dim3(ceiling(layout.length, positions), columns(groups)), kThreads,
         bytes(groups, positions), job);
}

}  // namespace

void Kernels::convolve(const In& x, const FilterView<Bf16>& filter, const Out& epilogue) {
  launch_convolution<false>(main_, x, filter, epilogue);
}

void Kernels::convolve_backward(const In& gradient, const In& x, const FilterView<Bf16>& filter,
                                const Out& epilogue) {
  const Stream& side = fork();
  if (epilogue.out != nullptr) launch_convolution<true>(main_, gradient, filter, epilogue);
  launch_filter_gradient(side, gradient, x, filter, epilogue.shape);
}

}  // namespace cocktail::nn::cuda
