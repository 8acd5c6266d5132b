#pragma once

#include "nn/cuda/launch.cuh"

/// Loading through prologues and storing through epilogues. A thread keeps to one group of eight channels,
/// which is 16 bytes.
namespace cocktail::nn::cuda {

#define COCKTAIL_FOR_GROUP(i) _Pragma("unroll") for (int i = 0; i < kChannelGroup; ++i)

struct Group {
  float v[kChannelGroup];
};

__device__ inline Group unpack(uint4 bits) {
  const unsigned words[] = {bits.x, bits.y, bits.z, bits.w};
  Group group;
  COCKTAIL_FOR_GROUP(i)
  group.v[i] = __uint_as_float(i % 2 == 0 ? words[i / 2] << 16 : words[i / 2] & 0xffff0000);
  return group;
}

__device__ inline unsigned pack(float low, float high) {
  const __nv_bfloat162 pair = __floats2bfloat162_rn(low, high);
  return reinterpret_cast<const unsigned&>(pair);
}

__device__ inline uint4 pack(const Group& group) {
  const float* v = group.v;
  return {pack(v[0], v[1]), pack(v[2], v[3]), pack(v[4], v[5]), pack(v[6], v[7])};
}

__device__ inline uint4 load_bits(const Bf16* from) { return *reinterpret_cast<const uint4*>(from); }
__device__ inline void store_bits(uint4 bits, Bf16* to) { *reinterpret_cast<uint4*>(to) = bits; }

__device__ inline Group load_floats(const float* from) {
  const float4 low = *reinterpret_cast<const float4*>(from);
  const float4 high = *reinterpret_cast<const float4*>(from + 4);
  return {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
}

__device__ inline void store_floats(const Group& group, float* to) {
  *reinterpret_cast<float4*>(to) = {group.v[0], group.v[1], group.v[2], group.v[3]};
  *reinterpret_cast<float4*>(to + 4) = {group.v[4], group.v[5], group.v[6], group.v[7]};
}

/// Adds up the lanes of a warp that have the same group, where lane i has group i % groups.
__device__ inline void sum_over_lanes(Group& group, int groups) {
  for (int distance = kWarp / 2; distance >= groups; distance /= 2) {
    COCKTAIL_FOR_GROUP(i) group.v[i] += __shfl_xor_sync(kAllLanes, group.v[i], distance);
  }
}

/// Fetching is apart from computing, so that a thread can have several loads under way.
class Reader {
 public:
  struct Raw {
    uint4 data;
    uint4 normalised;
  };

  __device__ Reader(const In& prologue, int channels, int channel)
      : prologue_(prologue), channels_(channels), channel_(channel) {
    if (prologue.state == nullptr) return;
    const auto row = [&](NormRow which) { return load_floats(prologue.state + which * channels + channel); };
    scale_ = row(prologue.normalised ? kGradientScale : kScale);
    shift_ = row(prologue.normalised ? kGradientShift : kShift);
    if (prologue.normalised) input_ = row(kGradientInput);
  }

  __device__ size_t index(int pixel) const { return static_cast<size_t>(pixel) * channels_ + channel_; }

  __device__ Raw fetch(int pixel) const {
    return {load_bits(prologue_.data + index(pixel)),
            prologue_.normalised ? load_bits(prologue_.normalised + index(pixel)) : uint4{}};
  }

  __device__ Group value(const Raw& raw, bool rectify = true) const {
    Group group = unpack(raw.data);
    if (prologue_.state == nullptr) return group;
    COCKTAIL_FOR_GROUP(i) group.v[i] = fmaf(group.v[i], scale_.v[i], shift_.v[i]);
    if (prologue_.normalised) {
      const Group y = unpack(raw.normalised);
      COCKTAIL_FOR_GROUP(i) group.v[i] = fmaf(y.v[i], input_.v[i], group.v[i]);
    } else if (rectify) {
      COCKTAIL_FOR_GROUP(i) group.v[i] = fmaxf(group.v[i], 0.0F);
    }
    return group;
  }

 private:
  const In& prologue_;
  int channels_;
  int channel_;
  Group scale_;
  Group shift_;
  Group input_;
};

/// What an epilogue's tensors hold at one place.
struct Fetched {
  uint4 addend;
  uint4 normalised;
  uint4 rectified;
};

/// The most that an epilogue may ask for. Knowing it at compile time saves registers.
enum class Sums { kNone, kForward, kBackward };

template <Sums kSums>
class Writer {
 public:
  __device__ Writer(const Out& epilogue, int channel) : epilogue_(epilogue), channel_(channel) {}

  __device__ Fetched fetch(int pixel) const {
    const auto get = [&](const Bf16* tensor) { return tensor ? load_bits(tensor + index(pixel)) : uint4{}; };
    return {get(epilogue_.addend), get(kBackward ? epilogue_.normalised : nullptr),
            get(kBackward ? epilogue_.rectified : nullptr)};
  }

  __device__ void put(int pixel, Group value, const Fetched& raw) {
    const Group addend = unpack(raw.addend);
    COCKTAIL_FOR_GROUP(i) value.v[i] += addend.v[i];
    const bool closes = kBackward && epilogue_.normalised;
    const Group y = unpack(raw.normalised);
    if (closes) {
      Group activity = unpack(raw.rectified);
      if (epilogue_.rectified == nullptr) {
        const Group scale = load_floats(epilogue_.norm.state + kScale * epilogue_.shape.channels + channel_);
        const Group shift = load_floats(epilogue_.norm.state + kShift * epilogue_.shape.channels + channel_);
        COCKTAIL_FOR_GROUP(i) activity.v[i] = fmaf(y.v[i], scale.v[i], shift.v[i]);
      }
      COCKTAIL_FOR_GROUP(i) value.v[i] = activity.v[i] > 0 ? value.v[i] : 0.0F;
    }
    const uint4 bits = pack(value);
    store_bits(bits, epilogue_.out + index(pixel));
    value = unpack(bits);  // The sums are of what later kernels will read.
    COCKTAIL_FOR_GROUP(i) {
      sums_[0].v[i] += value.v[i];
      sums_[1].v[i] = fmaf(value.v[i], closes ? y.v[i] : value.v[i], sums_[1].v[i]);
    }
  }

  /// All kThreads threads call this last. The block has `groups` groups, from group blockIdx.y × groups on,
  /// and thread i has the (i % groups)th. The last block of a column to arrive finishes its channels' norm.
  template <int kMostGroups>
  __device__ void finish(int groups, Totals* totals) {
    if (epilogue_.norm.state == nullptr) return;
    __shared__ __align__(16) float by_warp[kWarps][2][kMostGroups * kChannelGroup];
    __shared__ bool is_last;
#pragma unroll
    for (int kind = 0; kind < 2; ++kind) {
      sum_over_lanes(sums_[kind], groups);
      const int lane = threadIdx.x % kWarp;
      if (lane < groups) store_floats(sums_[kind], &by_warp[threadIdx.x / kWarp][kind][lane * kChannelGroup]);
    }
    __syncthreads();

    const int first = blockIdx.y * groups * kChannelGroup;
    const int count = min(groups * kChannelGroup, epilogue_.shape.channels - first);
    if (threadIdx.x < 2 * count) {
      float sum = 0;
      for (int warp = 0; warp < kWarps; ++warp) sum += by_warp[warp][threadIdx.x % 2][threadIdx.x / 2];
      unsigned long long* limbs = totals->limbs[first + threadIdx.x / 2][threadIdx.x % 2];
      const float coarse = rintf(sum);
      if (coarse != 0) atomicAdd(limbs, static_cast<unsigned long long>(__float2ll_rn(coarse)));
      atomicAdd(limbs + 1, static_cast<unsigned long long>(__float2ll_rn((sum - coarse) * kFineSteps)));
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      is_last = atomicInc(&totals->arrivals[blockIdx.y], gridDim.x - 1) == gridDim.x - 1;
      if (is_last) __threadfence();
    }
    __syncthreads();
    if (!is_last || threadIdx.x >= count) return;

    auto* limbs = reinterpret_cast<longlong2*>(totals->limbs[first + threadIdx.x]);
    const longlong2 sum = __ldcg(limbs);
    const longlong2 products = __ldcg(limbs + 1);
    const auto real = [](longlong2 limb) {
      return static_cast<double>(limb.x) + static_cast<double>(limb.y) / kFineSteps;
    };
    finish_channel(epilogue_, first + threadIdx.x, real(sum), real(products));
    limbs[0] = limbs[1] = {};
  }

 private:
  static constexpr bool kBackward = kSums == Sums::kBackward;
  /// Per unit, which leaves room for the fractions of 2^18 blocks.
  static constexpr float kFineSteps = 0x1p45F;

  __device__ size_t index(int pixel) const {
    return static_cast<size_t>(pixel) * epilogue_.shape.channels + channel_;
  }

  const Out& epilogue_;
  int channel_;
  Group sums_[2] = {};
};

}  // namespace cocktail::nn::cuda
