#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "studies/masking/masks/stimulus.hpp"

namespace cocktail::masking {

/// Windows overlap by half, so this is half a window.
int64_t hop_samples(double window_ms);

/// Frame m covers samples [m·hop, (m + 2)·hop).
struct Frames {
  int64_t first;
  int64_t count;
  int64_t hop;

  Span span() const { return {first * hop, (first + count + 1) * hop}; }
};

/// The whole frames of a signal whose centres lie in the word; if there are none, the one nearest its middle.
Frames frames_of(Span word, int64_t hop, int64_t signal_length);

/// After 160 ms even the lowest channel's response is 140 dB below its peak, so earlier sound is left out.
/// This moves a span's beginning back by that much, in whole blocks.
inline Span with_warm_up(Span span, int64_t block_samples) {
  constexpr int64_t kWarmUpSamples = 2560;
  const int64_t blocks = (kWarmUpSamples + block_samples - 1) / block_samples;
  return {std::max<int64_t>(span.begin - blocks * block_samples, 0), span.end};
}

/// Energies (steps, channels) of the first story, the second and the noise, at equal steps from a sample.
struct Cochleagrams {
  int64_t first_sample;
  int64_t step;
  size_t channels;
  std::array<std::vector<float>, 3> energies;
};

/// Adds up the energies of adjoining blocks, which must cover the frames and divide their hop.
Cochleagrams sum_frames(const Cochleagrams& blocks, Frames frames);

/// Filters stretches of a stimulus, which must outlive it, with one filterbank.
class Cochlea {
 public:
  Cochlea(Stimulus& stimulus, size_t channels);

  const std::vector<double>& centres_hz() const { return centres_hz_; }
  /// The span's ends are multiples of `block_samples`.
  Cochleagrams blocks(Span span, int64_t block_samples);

 private:
  Stimulus& stimulus_;
  std::vector<double> centres_hz_;
  dsp::Gammatone bank_;
  std::vector<double> expected_noise_power_;
};

}  // namespace cocktail::masking
