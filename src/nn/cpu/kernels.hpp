#pragma once

#include <hwy/aligned_allocator.h>
#include <hwy/base.h>

#include <functional>
#include <vector>

#include "core/thread_pool.hpp"
#include "nn/views.hpp"

namespace cocktail::nn::cpu {

template <class T>
using In = PrologueView<T>;
template <class T>
using Out = EpilogueView<T>;

/// Working memory that is kept from one operation to the next.
class Scratch {
 public:
  /// Aligned and uninitialised. What an earlier call returned is no longer valid.
  float* take(size_t floats);

 private:
  hwy::AlignedFreeUniquePtr<float[]> memory_;
  size_t size_ = 0;
};

/// A thread's own memory.
struct Workspace {
  Scratch rows;
  Scratch weights;
};

/// Threads and their memory. Work is cut into chunks by its shape alone, and chunks' sums are added in order,
/// so no result depends on the number of threads.
class WorkerPool {
 public:
  explicit WorkerPool(std::function<int()> threads) : threads_(std::move(threads)) {}

  /// Calls body(chunk, the thread's scratch) for each chunk.
  void run(int chunks, const std::function<void(int, Workspace&)>& body);
  /// The same for work that has an epilogue. The body also gets its chunk's sums, for write_run().
  template <class T>
  void run(int chunks, const Out<T>& epilogue, const std::function<void(int, Workspace&, float* sums)>& body);

  /// Memory that all threads use.
  Scratch shared;

 private:
  std::function<int()> threads_;
  std::vector<Workspace> scratch_;
  std::vector<float> sums_;
  ThreadPool pool_;
};

/// The start of part `chunk` when `total` is cut into `chunks`.
inline int chunk_start(int total, int chunks, int chunk) {
  return static_cast<int>(int64_t{total} * chunk / chunks);
}

/// The primitives of backend.hpp on the widest vectors that the processor has. Activations are stored as T,
/// which is float or bfloat16_t, and all arithmetic is in float.
template <class T>
class Kernels {
 public:
  using Value = T;
  using Weight = float;

  explicit Kernels(std::function<int()> threads) : pool_(std::move(threads)) {}

  void convolve(const In<T>& x, const FilterView<float>& filter, const Out<T>& epilogue);
  void convolve_backward(const In<T>& gradient, const In<T>& x, const FilterView<float>& filter,
                         const Out<T>& epilogue);
  void resample(const In<T>& x, Shape from, const ResamplingView& resampling, const Out<T>& epilogue);
  void add_relu(const In<T>& y, const In<T>& residual, const Out<T>& epilogue);
  void gate(const In<T>& x, GainsView gains, const Out<T>& epilogue);
  void gate_backward(const In<T>& gradient, const In<T>& x, Shape shape, GainsView out);
  void adam(const AdamView<float>& step);

 private:
  WorkerPool pool_;
};

}  // namespace cocktail::nn::cpu
