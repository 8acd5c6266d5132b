#include "cluster/devices.hpp"

#include <hwy/per_target.h>
#include <hwy/targets.h>

#include <array>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "cluster/launcher.hpp"
#include "core/errors.hpp"

#ifdef COCKTAIL_CUDA
#include <cuda_runtime_api.h>
#endif

namespace cocktail::cluster {
namespace {

std::vector<std::string> listed_gpus() {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream stream(list == nullptr ? "" : list);
  std::vector<std::string> gpus;
  // A negative number ends the list.
  for (std::string gpu; std::getline(stream, gpu, ',') && !gpu.starts_with('-');) gpus.push_back(gpu);
  return gpus;
}

std::string gpu_address([[maybe_unused]] int index) {
  std::array<char, 32> address{};
#ifdef COCKTAIL_CUDA
  cudaDeviceGetPCIBusId(address.data(), static_cast<int>(address.size()), index);
#endif
  return address.data();
}

}  // namespace

#ifdef COCKTAIL_CUDA
bool has_cuda() { return true; }

int gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

std::string gpu_name(int index) {
  cudaDeviceProp properties{};
  const cudaError_t status = cudaGetDeviceProperties(&properties, index);
  ensure(status == cudaSuccess, cudaGetErrorString(status));
  return fmt::format("cuda ({})", properties.name);
}
#else
bool has_cuda() { return false; }
int gpu_count() { return 0; }
std::string gpu_name(int) { return {}; }
#endif

std::string gpu_label(int index) {
  const std::vector<std::string> listed = listed_gpus();
  if (index < 0) return listed.empty() ? "" : listed[gpu_of(launch(), static_cast<int>(listed.size()))];
  return fmt::format("{} at {}", index < std::ssize(listed) ? listed[index] : std::to_string(index),
                     gpu_address(index));
}

std::string cpu_name() { return fmt::format("cpu ({})", hwy::TargetName(hwy::DispatchedTarget())); }

}  // namespace cocktail::cluster
