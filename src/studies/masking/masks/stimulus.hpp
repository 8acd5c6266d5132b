#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dsp/gammatone.hpp"
#include "dsp/shaped_noise.hpp"
#include "studies/masking/settings.hpp"
#include "words/textgrid.hpp"

namespace cocktail::masking {

/// Samples [begin, end).
struct Span {
  int64_t begin;
  int64_t end;
};

Span span_of(const words::Interval& word);

double energy_of(std::span<const float> samples);

/// What a kind of noise needs to know of a whole story.
std::vector<double> noise_spectrum(Noise noise, std::span<const float> samples);

/// A story, a target or a masker, at 16 kHz.
struct Recording {
  std::span<const float> samples;
  /// What is scaled to a mean square of 1.
  double energy;
  /// From noise_spectrum.
  std::vector<double> spectrum;
  /// Keeps the samples alive.
  std::shared_ptr<const void> owner;
};

/// Two recordings that were played together.
using Pair = std::array<Recording, 2>;

/// Two stories and their speech-shaped noise. The shorter story is padded with zeros, and each is scaled to a
/// mean square of 1. The noise has a mean square of 1 less the SNR. Use one object per thread.
class Stimulus {
 public:
  Stimulus(Pair recordings, const MaskSettings& settings, RandomKey noise_key);
  /// For the stories alone, whose spectra it does not need.
  static Stimulus without_noise(const Pair& recordings) {
    return {recordings, {.noise = Noise::kExpected}, RandomKey(0)};
  }

  const MaskSettings& settings() const { return settings_; }
  int64_t length() const { return length_; }

  /// The span may reach past either end, where there is silence.
  std::vector<float> story(size_t index, Span span) const;
  /// For Noise::kRandom.
  std::vector<float> noise(Span span);
  /// For Noise::kExpected: each channel's mean squared output over both stories, less the SNR.
  std::vector<double> expected_noise_power(const dsp::Gammatone& bank) const;

 private:
  Pair recordings_;
  MaskSettings settings_;
  int64_t length_;
  double noise_power_;
  /// Of both scaled stories.
  std::vector<double> spectrum_;
  std::unique_ptr<dsp::ShapedNoise> noise_;
};

}  // namespace cocktail::masking
