#include "nn/stream.hpp"

#include <ATen/Context.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

#include <map>
#include <mutex>
#include <optional>

namespace cocktail::nn {
namespace {

/// LibTorch's own pool would in time hand one stream to two tasks, and so record both in one graph. Streams
/// are reused because its allocator caches memory by stream.
class StreamPool {
 public:
  c10::cuda::CUDAStream take(c10::DeviceIndex gpu) {
    const std::scoped_lock lock(mutex_);
    if (auto idle = idle_.extract(gpu)) return idle.mapped();
    const c10::cuda::CUDAGuard device(gpu);
    cudaStream_t stream = nullptr;
    constexpr int kAheadOfSideStreams = -1;
    C10_CUDA_CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, kAheadOfSideStreams));
    return c10::cuda::getStreamFromExternal(stream, gpu);
  }

  void give_back(c10::cuda::CUDAStream stream) {
    const std::scoped_lock lock(mutex_);
    idle_.emplace(stream.device_index(), stream);
  }

 private:
  std::mutex mutex_;
  std::multimap<c10::DeviceIndex, c10::cuda::CUDAStream> idle_;
};

StreamPool streams;

/// LibTorch's graphs register with its one random generator, so they are made and destroyed one at a time.
std::mutex graph_mutex;

}  // namespace

struct StreamScope::State {
  explicit State(int gpu) : guard(streams.take(static_cast<c10::DeviceIndex>(gpu))) {}
  c10::cuda::CUDAStreamGuard guard;
};

StreamScope::StreamScope(int gpu) {
  if (gpu < 0) return;
  at::globalContext().lazyInitDevice(at::kCUDA);
  state_ = std::make_unique<State>(gpu);
  C10_CUDA_CHECK(
      cudaSetDevice(gpu));  // Gives this thread the device's context, which cuBLAS expects to find.
}

StreamScope::~StreamScope() {
  // A stream that reports an error is not used again.
  if (state_ && cudaStreamSynchronize(state_->guard.current_stream()) == cudaSuccess) {
    streams.give_back(state_->guard.current_stream());
  }
}

struct Replay::State {
  bool warm = false;
  std::optional<at::cuda::CUDAGraph> graph;
};

Replay::Replay(bool on_gpu, std::function<void()> step)
    : step_(std::move(step)), state_(on_gpu ? std::make_unique<State>() : nullptr) {}

Replay::~Replay() {
  if (!state_) return;
  cudaStreamSynchronize(c10::cuda::getCurrentCUDAStream());
  const std::scoped_lock lock(graph_mutex);
  state_.reset();
  // The graph's memory cannot be reclaimed while another is being recorded, which is when it would be needed.
  c10::cuda::CUDACachingAllocator::emptyCache();
}

void Replay::operator()() {
  // The first call lets the libraries make their handles and plans, which cannot be recorded.
  if (!state_ || !std::exchange(state_->warm, true)) return step_();
  if (!state_->graph) {
    const std::scoped_lock lock(graph_mutex);
    at::cuda::CUDAGraph& graph = state_->graph.emplace();
    graph.capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
    try {
      step_();
    } catch (...) {
      graph.capture_end();
      throw;
    }
    graph.capture_end();
  }
  // CUDAGraph::replay() would consult the generator, which another task may be recording with.
  C10_CUDA_CHECK(cudaGraphLaunch(state_->graph->raw_cuda_graph_exec(), c10::cuda::getCurrentCUDAStream()));
}

}  // namespace cocktail::nn
