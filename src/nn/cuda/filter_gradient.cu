// The gradient of a convolution's filter: for each tap, gradientᵀ × (x shifted by the tap), summed along the
// FlatLayout. A block takes a stretch of the FlatLayout and up to 32 × 32 channels. Its nine warps take a tap
// each or, for a 1×1 filter, a ninth of the positions each. A second kernel adds up the parts in order.
#include <algorithm>
#include <stdexcept>

#include "nn/cuda/tiles.cuh"

namespace cocktail::nn::cuda {
namespace {

constexpr int kTaps = 9;
constexpr int kStep = 16;

struct FilterGradient {
  In gradient;
  In x;
  FlatLayout layout;
  int taps;
  int out;
  int in;
  int positions_per_block;
  int positions_per_tile;
  /// (block, warp, out, in).
  float* parts;
};

template <int kOutGroups, int kInGroups>
__global__ void __launch_bounds__(kTaps* kWarp, 2)
    filter_gradient_kernel(const __grid_constant__ FilterGradient job) {
  extern __shared__ __align__(128) Bf16 shared[];
  constexpr int kGradientPitch = tile_pitch(kOutGroups * kChannelGroup);
  constexpr int kInputPitch = tile_pitch(kInGroups * kChannelGroup);
  constexpr int kPairs = ceiling(kOutGroups, 2);
  Bf16* inputs = shared + job.positions_per_tile * kGradientPitch;
  const int first_out = blockIdx.y * kOutGroups * kChannelGroup;
  const int first_in = blockIdx.z * kInGroups * kChannelGroup;
  const int warp = threadIdx.x / kWarp;
  const int lane = threadIdx.x % kWarp;
  const bool by_tap = job.taps == kTaps;
  const Bf16* own_gradients =
      kOutGroups == 1 ? shared + lane % 16 * kGradientPitch
                      : shared + (lane % 8 + lane / 16 * 8) * kGradientPitch + lane / 8 % 2 * kChannelGroup;
  const Bf16* own_inputs = inputs + ((by_tap ? job.layout.offset(warp) : 0) + lane % 16) * kInputPitch;

  float sums[kPairs][kInGroups][4] = {};
  const int last = min(static_cast<int>(blockIdx.x + 1) * job.positions_per_block, job.layout.length);
  for (int first = blockIdx.x * job.positions_per_block; first < last; first += job.positions_per_tile) {
    const int positions = min(job.positions_per_tile, ceiling(last - first, kStep) * kStep);
    const TileLoad gradient(job.gradient, job.out, job.layout, first, positions, first_out, kOutGroups,
                            shared, kGradientPitch);
    const TileLoad x(job.x, job.in, job.layout, first - job.layout.halo, positions + 2 * job.layout.halo,
                     first_in, kInGroups, inputs, kInputPitch);
    gradient.finish < kOutGroups* kInGroups<8 ? 6 : 3>();
    x.finish<1>();
    __syncthreads();
#pragma unroll 4
    for (int row = by_tap ? 0 : warp * kStep; row < positions; row += by_tap ? kStep : kTaps * kStep) {
      unsigned a[kPairs][4] = {};
      if constexpr (kOutGroups == 1) {
        unsigned halves[2];
        load_matrices<2, true>(halves, shared_address(own_gradients + row * kGradientPitch));
        a[0][0] = halves[0];
        a[0][2] = halves[1];
      } else {
#pragma unroll
        for (int pair = 0; pair < kPairs; ++pair)
          load_matrices<4, true>(a[pair], shared_address(own_gradients + row * kGradientPitch + pair * 16));
      }
#pragma unroll
      for (int g = 0; g < kInGroups; ++g) {
        unsigned b[2];
        load_matrices<2, true>(b, shared_address(own_inputs + row * kInputPitch + g * kChannelGroup));
#pragma unroll
        for (int pair = 0; pair < kPairs; ++pair) multiply_add<2>(sums[pair][g], a[pair], b);
      }
    }
    __syncthreads();
  }

  float* part = job.parts + static_cast<size_t>(blockIdx.x * kTaps + warp) * job.out * job.in;
#pragma unroll
  for (int o = 0; o < kOutGroups; ++o) {
#pragma unroll
    for (int g = 0; g < kInGroups; ++g) {
      const int out = first_out + o * kChannelGroup + lane / 4;
      const int in = first_in + g * kChannelGroup + lane % 4 * 2;
      const float* piece = sums[o / 2][g] + o % 2 * 2;
      if (out < job.out && in < job.in)
        *reinterpret_cast<float2*>(part + out * job.in + in) = {piece[0], piece[1]};
    }
  }
}

/// Adds `count` rows of `groups` groups. `lanes` neighbouring threads share a group.
__global__ void add_parts_kernel(const float* parts, int count, int groups, int lanes, float* total) {
  const int per_warp = kWarp / lanes;
  const int lane = threadIdx.x % kWarp;
  const int group = (blockIdx.x * kWarps + threadIdx.x / kWarp) * per_warp + lane % per_warp;
  Group sum = {};
#pragma unroll 4
  for (int row = lane / per_warp; group < groups && row < count; row += lanes) {
    const Group part = load_floats(parts + (static_cast<size_t>(row) * groups + group) * kChannelGroup);
    COCKTAIL_FOR_GROUP(i) sum.v[i] += part.v[i];
  }
  sum_over_lanes(sum, per_warp);
  if (group < groups && lane < per_warp) store_floats(sum, total + group * kChannelGroup);
}

template <int kOutGroups>
auto kernel_for(int in_groups) {
  return in_groups == 4   ? filter_gradient_kernel<kOutGroups, 4>
         : in_groups == 2 ? filter_gradient_kernel<kOutGroups, 2>
                          : filter_gradient_kernel<kOutGroups, 1>;
}

}  // namespace

void launch_filter_gradient(const Stream& stream, const In& gradient, const In& x,
                            const FilterView<Bf16>& filter, Shape shape) {
  constexpr int kTileBytes = 48 << 10;
  constexpr int kFewestPositions = 512;
  const FlatLayout layout(shape, filter.taps);
  const int out_groups = covering_groups(filter.out, 4);
  const int in_groups = covering_groups(filter.in, 4);
  dim3 blocks(1, ceiling(filter.out, out_groups * kChannelGroup),
              ceiling(filter.in, in_groups * kChannelGroup));
  const int stretches = std::max(
      1, std::min<int>(stream.multiprocessors / (blocks.y * blocks.z), layout.length / kFewestPositions));
  const int positions = round_up(ceiling(layout.length, stretches), kStep);
  blocks.x = ceiling(layout.length, positions);

  const int input_bytes = tile_pitch(in_groups * kChannelGroup) * sizeof(Bf16);
  const int position_bytes = input_bytes + tile_pitch(out_groups * kChannelGroup) * sizeof(Bf16);
  const int tile = round_up(ceiling(positions, ceiling(positions * position_bytes, kTileBytes)), kStep);
  const int size = filter.taps * filter.out * filter.in;
  const int parts = blocks.x * kTaps / filter.taps;
  if (static_cast<size_t>(parts) * size > kScratchFloats)
    throw std::logic_error("a filter's gradient does not fit the scratch memory");

  float* scratch = static_cast<float*>(stream.memory);
  const FilterGradient job{gradient,    x,          layout,
                           filter.taps, filter.out, filter.in,
                           positions,   tile,       parts == 1 ? filter.gradient : scratch};
  const auto function = out_groups == 4   ? kernel_for<4>(in_groups)
                        : out_groups == 2 ? kernel_for<2>(in_groups)
                                          : kernel_for<1>(in_groups);
  launch(stream, function, blocks, kTaps * kWarp, tile * position_bytes + 2 * layout.halo * input_bytes, job);
  if (parts == 1) return;
  const int groups = size / kChannelGroup;
  const int lanes = covering_groups(2 * parts, kWarp);  // About four parts to a lane.
  launch(stream, add_parts_kernel, ceiling(groups * lanes, kThreads), kThreads, 0, scratch, parts, groups,
         lanes, filter.gradient);
}

}  // namespace cocktail::nn::cuda
