#include "dsp/stft.hpp"

#include <algorithm>

namespace cocktail::dsp {

Stft::Stft(StftShape shape)
    : shape_(shape), window_(periodic_hann(shape.window_samples)), fft_(shape.window_samples) {}

std::vector<std::complex<float>> Stft::operator()(std::span<const float> signal, size_t frames) {
  std::vector<std::complex<float>> result(shape_.bins * frames);
  const std::span<float> input = fft_.signal();
  const auto band = fft_.spectrum().subspan(shape_.first_bin, shape_.bins);
  for (size_t frame = 0; frame < frames; ++frame) {
    const auto start = static_cast<int64_t>(frame * shape_.hop_samples) - std::ssize(input) / 2;
    const int64_t end = std::min(std::ssize(input), std::ssize(signal) - start);
    if (start < 0 || end < std::ssize(input)) std::ranges::fill(input, 0);
    for (int64_t i = std::max<int64_t>(-start, 0); i < end; ++i) input[i] = signal[start + i] * window_[i];
    fft_.forward();
    for (size_t bin = 0; bin < band.size(); ++bin) result[bin * frames + frame] = band[bin];
  }
  return result;
}

std::vector<float> Stft::inverse(std::span<const std::complex<float>> stft, size_t samples) {
  std::vector<float> signal(samples);
  std::vector<float> weights(samples);
  const size_t frames = stft.size() / shape_.bins;
  const std::span<const float> output = fft_.signal();
  const auto band = fft_.spectrum().subspan(shape_.first_bin, shape_.bins);
  for (size_t frame = 0; frame < frames; ++frame) {
    std::ranges::fill(fft_.spectrum(), 0);
    for (size_t bin = 0; bin < band.size(); ++bin) band[bin] = stft[bin * frames + frame];
    fft_.inverse();
    const size_t start = frame * shape_.hop_samples - output.size() / 2;
    for (size_t i = 0; i < output.size(); ++i) {
      if (start + i >= samples) continue;
      signal[start + i] += output[i] * window_[i];
      weights[start + i] += window_[i] * window_[i];
    }
  }
  for (size_t i = 0; i < samples; ++i) signal[i] /= weights[i] * static_cast<float>(output.size());
  return signal;
}

}  // namespace cocktail::dsp
