#include "studies/masking/masks/cochleagram.hpp"

#include <algorithm>
#include <cmath>

namespace cocktail::masking {
namespace {

int64_t divide_up(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

}  // namespace

int64_t hop_samples(double window_ms) { return std::llround(window_ms * kRateHz / 2000); }

Frames frames_of(Span word, int64_t hop, int64_t signal_length) {
  const int64_t final_frame = signal_length / hop - 2;
  const int64_t first = std::max<int64_t>(divide_up(word.begin, hop) - 1, 0);
  const int64_t last = std::min(divide_up(word.end, hop) - 2, final_frame);
  if (first <= last) return {first, last - first + 1, hop};
  const int64_t nearest = divide_up(word.begin + word.end - hop, 2 * hop) - 1;
  return {std::clamp<int64_t>(nearest, 0, final_frame), 1, hop};
}

Cochleagrams sum_frames(const Cochleagrams& blocks, Frames frames) {
  const size_t channels = blocks.channels;
  Cochleagrams result{frames.span().begin, frames.hop, channels};
  for (size_t signal = 0; signal < 3; ++signal) {
    const float* block =
        &blocks.energies[signal][(result.first_sample - blocks.first_sample) / blocks.step * channels];
    std::vector<float>& sums = result.energies[signal];
    sums.resize((frames.count + 1) * channels);
    for (size_t start = 0; start < sums.size(); start += channels) {
      for (int64_t left = frames.hop; left > 0; left -= blocks.step, block += channels) {
        for (size_t channel = 0; channel < channels; ++channel) sums[start + channel] += block[channel];
      }
    }
    for (size_t unit = 0; unit + channels < sums.size(); ++unit) sums[unit] += sums[unit + channels];
    sums.resize(frames.count * channels);
  }
  return result;
}

Cochlea::Cochlea(Stimulus& stimulus, size_t channels)
    : stimulus_(stimulus),
      centres_hz_(dsp::erb_centres(channels, stimulus.settings().low_hz, stimulus.settings().high_hz)),
      bank_(centres_hz_, kRateHz) {
  if (stimulus.settings().noise == Noise::kExpected)
    expected_noise_power_ = stimulus.expected_noise_power(bank_);
}

Cochleagrams Cochlea::blocks(Span span, int64_t block_samples) {
  span = with_warm_up(span, block_samples);
  Cochleagrams result{span.begin, block_samples, bank_.channels()};
  auto& [first, second, noise] = result.energies;
  first = bank_.block_energies(stimulus_.story(0, span), block_samples);
  second = bank_.block_energies(stimulus_.story(1, span), block_samples);
  if (expected_noise_power_.empty()) {
    noise = bank_.block_energies(stimulus_.noise(span), block_samples);
    return result;
  }
  noise.reserve(first.size());
  while (noise.size() < first.size()) {
    for (const double power : expected_noise_power_) {
      noise.push_back(static_cast<float>(power * static_cast<double>(block_samples)));
    }
  }
  return result;
}

}  // namespace cocktail::masking
