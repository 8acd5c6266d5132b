#include "core/thread_pool.hpp"

#include <exception>

#include "core/stopwatch.hpp"

namespace cocktail {
namespace {

/// Waits for the value to change: awake for about as long as falling asleep and waking would take, then
/// asleep.
void await_change(const std::atomic<int>& value, int old) {
  constexpr double kAwakeSeconds = 300e-6;
  for (const Stopwatch stopwatch; value == old;) {
    if (stopwatch.seconds() > kAwakeSeconds) value.wait(old);
  }
}

}  // namespace

struct ThreadPool::Loop {
  struct Item {
    std::atomic_flag taken;
    std::exception_ptr failure;
  };

  Loop(size_t count, int threads, const Body& body)
      : items(count), threads(threads), body(body), unfinished(static_cast<int>(count)) {}

  /// A thread does its own stretch, whose data its cache is likely to hold from the loop before, and then
  /// works backwards through the others'. One that comes late finds all taken, and never touches `body`.
  void work(int thread) {
    const size_t count = items.size();
    const size_t first = count * thread / threads;
    const size_t own = count * (thread + 1) / threads - first;
    for (size_t i = 0; i < count; ++i) {
      const size_t index = i < own ? first + i : (first + count - 1 - (i - own)) % count;
      if (items[index].taken.test_and_set()) continue;
      try {
        body(index, thread);
      } catch (...) {
        items[index].failure = std::current_exception();
      }
      if (--unfinished == 0) unfinished.notify_one();
    }
  }

  std::vector<Item> items;
  int threads;
  const Body& body;
  std::atomic<int> unfinished;
};

ThreadPool::~ThreadPool() { publish(nullptr); }

void ThreadPool::publish(std::shared_ptr<Loop> loop) {
  loop_ = std::move(loop);
  ++epoch_;
  epoch_.notify_all();
}

void ThreadPool::help(int thread) {
  for (;;) {
    const int epoch = epoch_;
    const std::shared_ptr<Loop> loop = loop_;
    if (!loop) return;
    if (thread < loop->threads) {
      loop->work(thread);
      await_change(epoch_, epoch);
    } else {
      epoch_.wait(epoch);
    }
  }
}

void ThreadPool::run(size_t count, int threads, const Body& body) {
  const auto loop = std::make_shared<Loop>(count, threads, body);
  if (threads > 1) publish(loop);
  for (int thread = static_cast<int>(helpers_.size()) + 1; thread < threads; ++thread) {
    helpers_.emplace_back([this, thread] { help(thread); });
  }
  loop->work(0);
  while (const int left = loop->unfinished) await_change(loop->unfinished, left);
  for (const Loop::Item& item : loop->items) {
    if (item.failure) std::rethrow_exception(item.failure);
  }
}

}  // namespace cocktail
