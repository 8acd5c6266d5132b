#include <algorithm>
#include <stdexcept>
#include <string>

#include "nn/cuda/kernels.hpp"

namespace cocktail::nn::cuda {

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(result));
}

Kernels::Kernels(cudaStream_t stream, void* memory) {
  int device = 0;
  check(cudaGetDevice(&device));
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device));
    return value;
  };
  constexpr int kStaticSharedBytes = 4096;
  float* scratch = static_cast<float*>(memory);
  main_ = {.stream = stream,
           .multiprocessors = attribute(cudaDevAttrMultiProcessorCount),
           .max_shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kStaticSharedBytes,
           .overlaps_launches = true,
           .memory = scratch + kSideLanes * kScratchFloats};
  for (Lane& side : sides_) {
    side = main_;
    side.overlaps_launches = false;
    side.memory = scratch;
    scratch += kScratchFloats;
    check(cudaStreamCreateWithFlags(&side.stream, cudaStreamNonBlocking));
  }
  check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
}

Kernels::~Kernels() {
  for (const Lane& side : sides_) {
    cudaStreamSynchronize(side.stream);
    cudaStreamDestroy(side.stream);
  }
  cudaEventDestroy(event_);
}

void Kernels::wait(const Lane& waiter, const Lane& awaited) {
  check(cudaEventRecord(event_, awaited.stream));
  check(cudaStreamWaitEvent(waiter.stream, event_));
}

const Lane& Kernels::fork() {
  const Lane& side = sides_[forks_++ % kSideLanes];
  wait(side, main_);
  return side;
}

void Kernels::join() {
  for (size_t i = 0; i < std::min(forks_, kSideLanes); ++i) wait(main_, sides_[i]);
  forks_ = 0;
}

}  // namespace cocktail::nn::cuda
