#pragma once

#include <string>

/// What can be asked of the hardware without LibTorch's headers.
namespace cocktail::nn {

/// Makes LibTorch deterministic and single-threaded; our kernels bring their own threads. Call it once,
/// first.
void configure_torch();

/// Whether this build can use GPUs at all.
bool has_cuda();
/// The GPUs that this process sees and this build can use.
int gpu_count();
std::string gpu_name(int index);
/// "cpu (AVX3)": the instruction set that our kernels chose.
std::string cpu_name();

std::string torch_version();

}  // namespace cocktail::nn
