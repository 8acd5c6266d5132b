#pragma once

#include <string>

/// What can be asked of the hardware without loading LibTorch.
namespace cocktail::cluster {

/// Whether this build can use GPUs at all.
bool has_cuda();
/// The GPUs that this process sees and this build can use.
int gpu_count();
std::string gpu_name(int index);
/// "2 at 0000:3B:00.0": the host's number for the GPU that this rank uses, and its address. The number alone
/// would not do, since a rank that is confined to one GPU calls it 0. If `index` is -1, it is the number of
/// the GPU that CUDA_VISIBLE_DEVICES would give this rank, or empty.
std::string gpu_label(int index);
/// "cpu (AVX3)": the instruction set that our kernels chose.
std::string cpu_name();

}  // namespace cocktail::cluster
