#pragma once

#include <memory>
#include <span>

#include "audio/sound.hpp"

struct soxr;

namespace cocktail::audio {

/// Converts a sound as its pieces arrive, so that it is never held whole at its own rate.
class Resampler {
 public:
  /// `expected_samples` of input only sets how much memory is reserved.
  Resampler(int from_hz, int to_hz, size_t expected_samples);

  void add(std::span<const float> samples);
  Sound finish();

 private:
  /// Null samples drain the filter. Returns how many came out.
  size_t convert(const float* samples, size_t count);

  double ratio_;
  /// Null if the rates are equal.
  std::shared_ptr<soxr> filter_;
  std::vector<float> block_;
  Sound sound_;
};

}  // namespace cocktail::audio
