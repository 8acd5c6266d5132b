#include <ATen/ops/from_blob.h>
#include <c10/util/accumulate.h>
#include <sys/mman.h>

#include <map>

#include "nn/backends.hpp"
#include "nn/cpu/kernels.hpp"
#include "nn/tuned_backend.hpp"

namespace cocktail::nn {
namespace {

/// Hands out the buffer of the same size that was freed last, which is the likeliest to be in a cache.
class BufferPool {
 public:
  BufferPool() = default;
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool() {
    for (const auto& [start, bytes] : mappings_) munmap(start, bytes);
  }

  void* take(size_t bytes) {
    std::vector<void*>& idle = idle_[bytes];
    if (idle.empty()) return carve(bytes);
    void* buffer = idle.back();
    idle.pop_back();
    return buffer;
  }

  void give_back(void* buffer, size_t bytes) { idle_[bytes].push_back(buffer); }

 private:
  void* carve(size_t bytes) {
    constexpr size_t kMappingBytes = size_t{64} << 20;
    // Sizes are mostly powers of two. The gap keeps tensors that are read side by side out of the same cache
    // sets.
    constexpr size_t kLine = 64;
    const size_t spaced = (bytes + kLine - 1) / kLine * kLine + 17 * kLine;
    if (spaced > left_) {
      const size_t size = std::max(kMappingBytes, spaced);
      void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (start == MAP_FAILED) throw std::bad_alloc();
      madvise(start, size, MADV_HUGEPAGE);
      mappings_.emplace_back(start, size);
      next_ = static_cast<char*>(start);
      left_ = size;
    }
    left_ -= spaced;
    return std::exchange(next_, next_ + spaced);
  }

  std::map<size_t, std::vector<void*>> idle_;
  std::vector<std::pair<void*, size_t>> mappings_;
  char* next_ = nullptr;
  size_t left_ = 0;
};

template <class Value>
class CpuBackend final : public TunedBackend<cpu::Kernels<Value>> {
 public:
  CpuBackend(Precision precision, std::function<int()> threads)
      : TunedBackend<cpu::Kernels<Value>>(-1, precision), kernels_(std::move(threads)) {}

  const at::TensorOptions& working() const override { return this->parameter_options(); }

  at::Tensor allocate(at::IntArrayRef sizes) override {
    const size_t bytes = c10::multiply_integers(sizes) * sizeof(Value);
    return at::from_blob(
        pool_->take(bytes), sizes, [pool = pool_, bytes](void* buffer) { pool->give_back(buffer, bytes); },
        this->activations());
  }

 private:
  cpu::Kernels<Value>& kernels() override { return kernels_; }

  cpu::Kernels<Value> kernels_;
  std::shared_ptr<BufferPool> pool_ = std::make_shared<BufferPool>();
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(Precision precision, std::function<int()> threads) {
  if (precision == Precision::kBf16)
    return std::make_unique<CpuBackend<hwy::bfloat16_t>>(precision, std::move(threads));
  return std::make_unique<CpuBackend<float>>(precision, std::move(threads));
}

}  // namespace cocktail::nn
