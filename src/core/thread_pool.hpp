#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace cocktail {

/// Helper threads for loops that may last only microseconds. Unlike OpenMP's, a loop never waits for a thread
/// that has not begun any of it, so on a busy machine two threads are not many times slower than one.
class ThreadPool {
 public:
  using Body = std::function<void(size_t index, int thread)>;

  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls body for each index below `count`, on threads 0 (the caller) to threads - 1. If calls throw, all
  /// are still made, and the exception of the lowest index is rethrown.
  void run(size_t count, int threads, const Body& body);

 private:
  struct Loop;

  void publish(std::shared_ptr<Loop> loop);
  void help(int thread);

  std::atomic<std::shared_ptr<Loop>> loop_;
  /// Counts the loops published.
  std::atomic<int> epoch_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace cocktail
