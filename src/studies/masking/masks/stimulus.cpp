#include "studies/masking/masks/stimulus.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dsp/band_energy.hpp"

namespace cocktail::masking {

Span span_of(const words::Interval& word) {
  return {std::llrint(word.start_s * kRateHz), std::llrint(word.end_s * kRateHz)};
}

double energy_of(std::span<const float> samples) {
  return std::transform_reduce(samples.begin(), samples.end(), 0.0, std::plus(),
                               [](double x) { return x * x; });
}

std::vector<double> noise_spectrum(Noise noise, std::span<const float> samples) {
  return noise == Noise::kRandom ? dsp::long_term_spectrum(samples) : dsp::energy_spectrum(samples);
}

Stimulus::Stimulus(Pair recordings, const MaskSettings& settings, RandomKey noise_key)
    : recordings_(std::move(recordings)),
      settings_(settings),
      length_(std::max(std::ssize(recordings_[0].samples), std::ssize(recordings_[1].samples))),
      noise_power_(std::pow(10, -settings.snr_db / 10)),
      spectrum_(recordings_[0].spectrum.size()) {
  for (const Recording& recording : recordings_) {
    for (size_t bin = 0; bin < spectrum_.size(); ++bin) {
      spectrum_[bin] += recording.spectrum[bin] * static_cast<double>(length_) / recording.energy;
    }
  }
  if (settings.noise == Noise::kExpected) return;
  std::vector<float> taps = dsp::shaping_taps(spectrum_);
  for (float& tap : taps) tap *= static_cast<float>(std::sqrt(noise_power_));
  noise_ = std::make_unique<dsp::ShapedNoise>(taps, noise_key);
}

std::vector<float> Stimulus::story(size_t index, Span span) const {
  const Recording& recording = recordings_[index];
  const auto gain = static_cast<float>(std::sqrt(static_cast<double>(length_) / recording.energy));
  std::vector<float> samples(span.end - span.begin);
  const int64_t end = std::min(span.end, std::ssize(recording.samples));
  for (int64_t i = std::max<int64_t>(span.begin, 0); i < end; ++i)
    samples[i - span.begin] = gain * recording.samples[i];
  return samples;
}

std::vector<float> Stimulus::noise(Span span) { return noise_->samples(span.begin, span.end - span.begin); }

std::vector<double> Stimulus::expected_noise_power(const dsp::Gammatone& bank) const {
  constexpr auto kRinging = static_cast<int64_t>(dsp::kLongestResponse);
  constexpr int64_t kQuickerToFilter = 10 * int64_t{kRateHz};
  const bool brief = length_ < kQuickerToFilter;
  std::vector<double> power =
      brief ? std::vector<double>(bank.channels()) : dsp::band_energies(bank, spectrum_);
  for (size_t index = 0; index < 2; ++index) {
    if (brief) {
      const int64_t begin = length_ % kRinging - kRinging;  // Silence makes up a whole number of blocks.
      const auto blocks = bank.block_energies(story(index, {begin, length_}), kRinging);
      for (size_t unit = 0; unit < blocks.size(); ++unit) power[unit % power.size()] += blocks[unit];
      continue;
    }
    // What rings on after the end, in the second of these blocks, is no part of the stimulus.
    const auto blocks = bank.block_energies(story(index, {length_ - kRinging, length_ + kRinging}), kRinging);
    for (size_t channel = 0; channel < power.size(); ++channel)
      power[channel] -= blocks[power.size() + channel];
  }
  for (double& value : power) value *= noise_power_ / static_cast<double>(2 * length_);
  return power;
}

}  // namespace cocktail::masking
