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
  main_ = {.handle = stream,
           .multiprocessors = attribute(cudaDevAttrMultiProcessorCount),
           .max_shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kStaticSharedBytes,
           .overlaps_launches = true,
           .memory = scratch + kSideStreams * kScratchFloats};
  for (Stream& side : sides_) {
    side = main_;
    side.overlaps_launches = false;
    side.memory = scratch;
    scratch += kScratchFloats;
    check(cudaStreamCreateWithFlags(&side.handle, cudaStreamNonBlocking));
  }
  check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
}

Kernels::~Kernels() {
  for (const Stream& side : sides_) {
    cudaStreamSynchronize(side.handle);
    cudaStreamDestroy(side.handle);
  }
  cudaEventDestroy(event_);
}

void Kernels::wait(const Stream& waiter, const Stream& awaited) {
  check(cudaEventRecord(event_, awaited.handle));
  check(cudaStreamWaitEvent(waiter.handle, event_));
}

const Stream& Kernels::fork() {
  const Stream& side = sides_[forks_++ % kSideStreams];
  wait(side, main_);
  return side;
}

void Kernels::join() {
  for (size_t i = 0; i < std::min(forks_, kSideStreams); ++i) wait(main_, sides_[i]);
  forks_ = 0;
}

}  // namespace cocktail::nn::cuda
