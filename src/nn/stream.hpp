#pragma once

#include <functional>
#include <memory>

/// Both classes do nothing special on a CPU, so callers need not know where they run.
namespace cocktail::nn {

/// While it lives, this thread's GPU work goes to a stream of its own, so that tasks overlap on one GPU.
class StreamScope {
 public:
  /// `gpu` is -1 for the CPU.
  explicit StreamScope(int gpu);
  ~StreamScope();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A step that is repeated many times. On a GPU its second call is recorded as a CUDA graph, which all later
/// calls replay, so it must keep all that varies in device tensors and never wait for one.
class Replay {
 public:
  Replay(bool on_gpu, std::function<void()> step);
  ~Replay();
  void operator()();

 private:
  struct State;
  std::function<void()> step_;
  std::unique_ptr<State> state_;
};

}  // namespace cocktail::nn
