#pragma once

#include "nn/cuda/kernels.hpp"

namespace cocktail::nn::cuda {

inline constexpr int kWarp = 32;
inline constexpr int kThreads = 256;
inline constexpr int kWarps = kThreads / kWarp;
inline constexpr unsigned kAllLanes = 0xffffffff;

/// The least power of two that covers the groups of these channels, up to `most`.
constexpr int covering_groups(int channels, int most) {
  int groups = 1;
  while (groups < most && groups * kChannelGroup < channels) groups *= 2;
  return groups;
}

/// Every kernel calls this before it touches what an earlier kernel of the step reads or writes. It waits for
/// the kernel before to end, and lets the one after begin and load its weights.
__device__ inline void await_turn() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class... Parameters, class... Arguments>
void launch(const Stream& stream, void (*kernel)(Parameters...), dim3 blocks, int threads, int shared_bytes,
            const Arguments&... arguments) {
  if (shared_bytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, stream.max_shared_bytes));
  }
  // Only code compiled for Hopper or later has the wait in await_turn().
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel));
  const bool overlaps = stream.overlaps_launches && compiled.ptxVersion >= 90;
  cudaLaunchAttribute overlap{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks,        dim3(threads), static_cast<size_t>(shared_bytes),
                                  stream.handle, &overlap,      overlaps ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

}  // namespace cocktail::nn::cuda
