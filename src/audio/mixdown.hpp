#pragma once

#include <optional>
#include <span>
#include <vector>

namespace cocktail::audio {

/// Averages a recording's channels as its blocks arrive, and notices where they cancel each other, as they do
/// when one is wired the wrong way round.
class Mixdown {
 public:
  /// `signs` has 1 or -1 for each channel.
  Mixdown(std::vector<float> signs, int rate_hz);

  /// Takes interleaved samples. Returns the start of the block, which then holds each frame's mean.
  std::span<float> add(std::span<float> block);
  /// Call it after the last block.
  void finish() { end_second(); }

  /// The signs with which the channels would add up. The first is 1.
  std::vector<float> agreeing_signs() const;
  /// Where the channels begin to cancel, in seconds, if they do so for more than a moment.
  std::optional<double> cancellation_s() const;

 private:
  void end_second();

  std::vector<float> signs_;
  int rate_hz_;
  /// The samples of the current second, with their signs.
  std::vector<float> pending_;
  /// (channel, channel), summed over the seconds so far.
  std::vector<double> covariance_;
  /// The latest stretch in which the channels cancel, or the first long one.
  double seconds_before_ = 0;
  double cancelled_seconds_ = 0;
};

}  // namespace cocktail::audio
