#pragma once

#include <hwy/aligned_allocator.h>

#include <functional>
#include <vector>

#include "core/thread_team.hpp"
#include "nn/views.hpp"

namespace cocktail::nn::cpu {

using In = SourceView<float>;
using Out = SinkView<float>;

/// Working memory that is kept from one operation to the next.
class Scratch {
 public:
  /// Aligned and uninitialised. What an earlier call returned is no longer valid.
  float* take(size_t floats);

 private:
  hwy::AlignedFreeUniquePtr<float[]> memory_;
  size_t size_ = 0;
};

/// Threads and their memory. Work is cut into chunks by its shape alone, and chunks' sums are added in order,
/// so no result depends on the number of threads.
class Team {
 public:
  explicit Team(std::function<int()> threads) : threads_(std::move(threads)) {}

  /// Calls body(chunk, the thread's scratch) for each chunk.
  void run(int chunks, const std::function<void(int, Scratch&)>& body);
  /// The same for work that writes to a sink. The body also gets its chunk's sums, for write_run().
  void run(int chunks, const Out& sink, const std::function<void(int, Scratch&, float* sums)>& body);

  /// Memory that all threads use.
  Scratch shared;

 private:
  std::function<int()> threads_;
  std::vector<Scratch> scratch_;
  std::vector<float> sums_;
  ThreadTeam team_;
};

/// The start of part `chunk` when `total` is cut into `chunks`.
inline int chunk_start(int total, int chunks, int chunk) {
  return static_cast<int>(int64_t{total} * chunk / chunks);
}

/// The primitives of backend.hpp in fp32, on the widest vectors that the processor has.
class Kernels {
 public:
  using Value = float;

  explicit Kernels(std::function<int()> threads) : team_(std::move(threads)) {}

  void convolve(const In& x, const KernelView<float>& kernel, const Out& sink);
  void convolve_backward(const In& gradient, const In& x, const KernelView<float>& kernel, const Out& sink);
  void resample(const In& x, Shape from, const ResamplingView& resampling, const Out& sink);
  void add_relu(const In& y, const In& residual, const Out& sink);
  void gate(const In& x, GainsView gains, const Out& sink);
  void gate_backward(const In& gradient, const In& x, Shape shape, GainsView out);
  void adam(const AdamView<float>& step);

 private:
  Team team_;
};

}  // namespace cocktail::nn::cpu
