#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "models/variant.hpp"

namespace cocktail::models {

/// How many columns it takes to cover so many frames, where a window of kFrames has `columns`.
inline int64_t columns_over(int64_t frames, int64_t columns) {
  return (frames * columns + kFrames - 1) / kFrames;
}

/// Lets a network hear a sound of any length, in windows of kFrames that overlap by half, and cross-fades
/// what it makes of them. The last window ends with the sound. Only a few windows are in memory at a time.
struct Windows {
  static constexpr int64_t kAtOnce = 4;

  /// From the samples on which some windows' first frames are centred, to any number of results for them,
  /// each (window, frequency, column, ...).
  using Analysis = std::function<std::vector<at::Tensor>(const std::vector<int64_t>& starts)>;
  /// Gets the next piece (frequency, column, ...) of a result for the whole sound.
  using Finished = std::function<void(size_t result, int64_t first_column, const at::Tensor& piece)>;

  void slide(const Analysis& analyse, const Finished& finished) const;

  /// The length of the sound.
  int64_t frames;
  /// Windows begin only at multiples of a window's length over this. It must divide each result's columns, so
  /// that those of overlapping windows coincide.
  int64_t steps = kFrames;
};

}  // namespace cocktail::models
