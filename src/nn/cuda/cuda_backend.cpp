#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/ops/zeros.h>
#include <c10/cuda/CUDAStream.h>

#include "nn/backends.hpp"
#include "nn/cuda/kernels.hpp"
#include "nn/tuned_backend.hpp"

namespace cocktail::nn {
namespace {

class CudaBackend final : public TunedBackend<cuda::Kernels> {
 public:
  explicit CudaBackend(int gpu)
      : TunedBackend(gpu, Precision::kBf16),
        memory_(at::zeros({cuda::Kernels::kMemoryBytes}, parameter_options().dtype(at::kByte))),
        kernels_(c10::cuda::getCurrentCUDAStream(), memory_.data_ptr()) {}

  at::Tensor convolve_backward(const Prologue& gradient, const Prologue& x, const Parameter& filter,
                               const Epilogue* epilogue) override {
    in_use_.insert(in_use_.end(), {gradient, x});
    return TunedBackend::convolve_backward(gradient, x, filter, epilogue);
  }

  void gate_backward(const Prologue& gradient, const Prologue& x, const at::Tensor& out) override {
    in_use_.insert(in_use_.end(), {gradient, x});
    TunedBackend::gate_backward(gradient, x, out);
  }

  void finish_backward() override {
    kernels_.join();
    in_use_.clear();
  }

 private:
  cuda::Kernels& kernels() override { return kernels_; }

  at::Tensor memory_;
  /// What the side streams read, which the allocator must not hand out again until they are joined.
  std::vector<Prologue> in_use_;
  cuda::Kernels kernels_;
};

}  // namespace

bool has_cuda_backend(int gpu) {
  return at::cuda::getDeviceProperties(static_cast<c10::DeviceIndex>(gpu))->major >= 8;
}

std::unique_ptr<Backend> make_cuda_backend(int gpu) { return std::make_unique<CudaBackend>(gpu); }

}  // namespace cocktail::nn
