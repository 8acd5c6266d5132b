#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace cocktail {

/// A thread that calls `action` at that interval, and ends at once when it is destroyed.
inline std::jthread repeat_every(double seconds, std::function<void()> action) {
  return std::jthread([seconds, action = std::move(action)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wake;
    const std::chrono::duration<double> interval(seconds);
    while (!wake.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) action();
  });
}

}  // namespace cocktail
