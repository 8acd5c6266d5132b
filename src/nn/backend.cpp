#include "nn/backend.hpp"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>

#include "nn/backends.hpp"

namespace cocktail::nn {

Backend::Backend(int gpu, Precision precision) : stream_(gpu) {
  at::init_num_threads();  // OpenMP and MKL keep a count for each thread.
  const at::Device device =
      gpu < 0 ? at::Device(at::kCPU) : at::Device(at::kCUDA, static_cast<c10::DeviceIndex>(gpu));
  parameter_options_ =
      at::TensorOptions(device).dtype(precision == Precision::kFp64 ? at::kDouble : at::kFloat);
  activations_ = precision == Precision::kBf16 ? parameter_options_.dtype(at::kBFloat16) : parameter_options_;
}

at::Tensor Backend::allocate(at::IntArrayRef sizes) { return at::empty(sizes, activations_); }

std::unique_ptr<Backend> make_backend(const BackendChoice& choice) {
  if (!choice.portable && choice.gpu < 0 && choice.precision != Precision::kFp64) {
    return make_cpu_backend(choice.precision, choice.threads);
  }
#ifdef COCKTAIL_CUDA
  if (!choice.portable && choice.gpu >= 0 && choice.precision == Precision::kBf16 &&
      has_cuda_backend(choice.gpu)) {
    return make_cuda_backend(choice.gpu);
  }
#endif
  return make_portable_backend(choice.gpu, choice.precision);
}

}  // namespace cocktail::nn
