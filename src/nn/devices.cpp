#include "nn/devices.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <fmt/format.h>
#include <hwy/per_target.h>
#include <hwy/targets.h>
#include <malloc.h>
#include <torch/version.h>

#include <cstdlib>

#ifdef COCKTAIL_CUDA
#include <ATen/cuda/CUDAContextLight.h>
#endif

namespace cocktail::nn {

void configure_torch() {
  setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", 0);  // cuDNN's LSTM is deterministic only with this.
  // Otherwise each step hands its temporaries back to the system, and the next faults them in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  at::set_num_threads(1);
  at::Context& context = at::globalContext();
  context.setDeterministicCuDNN(true);
  context.setAllowTF32CuDNN(false);
}

#ifdef COCKTAIL_CUDA
bool has_cuda() { return true; }
int gpu_count() { return c10::cuda::device_count(); }
std::string gpu_name(int index) {
  return fmt::format("cuda ({})", at::cuda::getDeviceProperties(static_cast<c10::DeviceIndex>(index))->name);
}
#else
bool has_cuda() { return false; }
int gpu_count() { return 0; }
std::string gpu_name(int) { return {}; }
#endif

std::string cpu_name() { return fmt::format("cpu ({})", hwy::TargetName(hwy::DispatchedTarget())); }

std::string torch_version() { return TORCH_VERSION; }

}  // namespace cocktail::nn
