#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace cocktail {

/// Names a random stream. Derive keys from what a thing is, never from rank or order of execution.
class RandomKey {
 public:
  explicit RandomKey(uint64_t seed) : value_(seed) {}
  RandomKey child(std::string_view name, uint64_t index = 0) const;
  uint64_t value() const { return value_; }

 private:
  uint64_t value_;
};

/// SplitMix64. The distributions are spelled out because the standard library's differ between vendors.
class Random {
 public:
  explicit Random(RandomKey key) : state_(key.child("stream").value()) {}

  uint64_t bits() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// In [0, count), with a bias under count / 2^64.
  size_t below(size_t count) { return static_cast<size_t>((static_cast<__uint128_t>(bits()) * count) >> 64); }

  /// Mean 0, variance 1.
  double normal();

  template <class T>
  void shuffle(std::span<T> values) {
    for (size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

 private:
  uint64_t state_;
};

std::vector<int64_t> shuffled_indices(size_t count, RandomKey key);

}  // namespace cocktail
