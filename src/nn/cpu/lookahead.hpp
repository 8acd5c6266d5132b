#pragma once

#include <hwy/base.h>

#include <array>
#include <cstddef>

namespace cocktail::nn::cpu {

/// Memory that the next piece of work will touch. Arithmetic loops fetch a little of it in each turn, so that
/// memory and multipliers are busy at the same time.
class Lookahead {
 public:
  void clear() { *this = {}; }

  /// Ignores a null tensor.
  void add(const float* tensor, size_t first, size_t last) {
    if (tensor != nullptr) spans_[count_++] = {tensor + first, tensor + last};
  }

  template <int kLines>
  HWY_INLINE void fetch() {
    if (current_.next >= current_.end) {
      if (count_ == 0) return;
      current_ = spans_[--count_];
    }
    for (int line = 0; line < kLines; ++line) __builtin_prefetch(current_.next + line * kFloatsPerLine, 0, 2);
    current_.next += kLines * kFloatsPerLine;
  }

 private:
  static constexpr int kFloatsPerLine = 16;

  struct Span {
    const float* next = nullptr;
    const float* end = nullptr;
  };

  Span current_;
  std::array<Span, 8> spans_;
  size_t count_ = 0;
};

}  // namespace cocktail::nn::cpu
