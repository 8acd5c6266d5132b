#pragma once

#include <cuda_bf16.h>
#include <cuda_runtime_api.h>

#include <array>

#include "nn/views.hpp"

namespace cocktail::nn::cuda {

using Bf16 = __nv_bfloat16;
using In = PrologueView<Bf16>;
using Out = EpilogueView<Bf16>;

/// Throws unless the call succeeded.
void check(cudaError_t result);

inline constexpr int kMaxChannels = 512;

/// Where the blocks of a kernel add up their sums. All is zero between kernels.
struct Totals {
  /// A sum is kept as a coarse and a fine integer. Integers add up alike in any order, which floats do not.
  unsigned long long limbs[kMaxChannels][2][2];
  /// How many blocks have arrived, for each column of the grid.
  unsigned arrivals[kMaxChannels / kChannelGroup];
};

/// A stream, and what kernels launched on it need to know and to use.
struct Stream {
  cudaStream_t handle;
  int multiprocessors;
  int max_shared_bytes;
  /// Whether a kernel may start while the one before it ends.
  bool overlaps_launches;
  /// kScratchFloats on a side stream; Totals on the main one.
  void* memory;
};

inline constexpr size_t kScratchFloats = size_t{10} << 20;

/// The primitives of backend.hpp in bf16. Parameters' gradients are not needed until the end of the backward
/// pass, so they are computed on side streams, in the gaps that the chain of small kernels leaves.
class Kernels {
 public:
  using Value = Bf16;
  using Weight = Value;
  static constexpr size_t kSideStreams = 3;
  static constexpr size_t kMemoryBytes = kSideStreams * kScratchFloats * sizeof(float) + sizeof(Totals);

  /// `memory` is kMemoryBytes of zeros on the current device.
  Kernels(cudaStream_t stream, void* memory);
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  ~Kernels();

  void convolve(const In& x, const FilterView<Bf16>& filter, const Out& epilogue);
  void convolve_backward(const In& gradient, const In& x, const FilterView<Bf16>& filter,
                         const Out& epilogue);
  void resample(const In& x, Shape from, const ResamplingView& resampling, const Out& epilogue);
  void add_relu(const In& y, const In& residual, const Out& epilogue);
  void gate(const In& x, GainsView gains, const Out& epilogue);
  void gate_backward(const In& gradient, const In& x, Shape shape, GainsView out);
  void adam(const AdamView<Bf16>& step);

  /// Makes the main stream wait for the side streams.
  void join();

 private:
  /// A side stream that has waited for all work so far on the main one.
  const Stream& fork();
  void wait(const Stream& waiter, const Stream& awaited);

  Stream main_{};
  std::array<Stream, kSideStreams> sides_{};
  size_t forks_ = 0;
  cudaEvent_t event_ = nullptr;
};

void launch_filter_gradient(const Stream& stream, const In& gradient, const In& x,
                            const FilterView<Bf16>& filter, Shape shape);

}  // namespace cocktail::nn::cuda
