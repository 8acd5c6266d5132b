#include <algorithm>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "nn/cpu/kernels.hpp"

namespace cocktail::nn::cpu {
namespace {

/// Treats denormal numbers as zero while it lives. They are slow, and all threads must treat them alike.
class FlushDenormals {
#ifdef __SSE__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | kFlushInputsAndResults); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushInputsAndResults = 0x8040;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace

float* Scratch::take(size_t floats) {
  if (floats > size_) {
    memory_ = hwy::AllocateAligned<float>(floats);
    size_ = memory_ ? floats : 0;
    if (!memory_) throw std::bad_alloc();
    std::fill_n(memory_.get(), floats, 0.0F);
  }
  return memory_.get();
}

void WorkerPool::run(int chunks, const std::function<void(int, Workspace&)>& body) {
  const int threads = threads_();
  scratch_.resize(std::max<size_t>(scratch_.size(), threads));
  pool_.run(chunks, threads, [&](size_t chunk, int thread) {
    [[maybe_unused]] const FlushDenormals flush;
    body(static_cast<int>(chunk), scratch_[thread]);
  });
}

template <class T>
void WorkerPool::run(int chunks, const Out<T>& epilogue,
                     const std::function<void(int, Workspace&, float*)>& body) {
  // A chunk has sums and then products, each twice over, because a vector may span two pixels.
  const size_t channels = epilogue.shape.channels;
  const size_t stride = 4 * channels + HWY_ALIGNMENT / sizeof(float);
  sums_.assign(chunks * stride, 0.0F);
  run(chunks, [&](int chunk, Workspace& scratch) { body(chunk, scratch, &sums_[chunk * stride]); });
  if (epilogue.norm.state == nullptr) return;
  for (size_t c = 0; c < channels; ++c) {
    double sum = 0;
    double products = 0;
    for (size_t at = c; at < sums_.size(); at += stride) {
      sum += double{sums_[at]} + sums_[at + channels];
      products += double{sums_[at + 2 * channels]} + sums_[at + 3 * channels];
    }
    finish_channel(epilogue, static_cast<int>(c), sum, products);
  }
}

template void WorkerPool::run(int, const Out<float>&, const std::function<void(int, Workspace&, float*)>&);
template void WorkerPool::run(int, const Out<hwy::bfloat16_t>&,
                              const std::function<void(int, Workspace&, float*)>&);

}  // namespace cocktail::nn::cpu
