#include "dsp/stft.hpp"

namespace cocktail::dsp {

Stft::Stft(StftShape shape)
    : shape_(shape), window_(periodic_hann(shape.window_samples)), fft_(shape.window_samples) {}

std::vector<std::complex<float>> Stft::operator()(std::span<const float> signal, size_t frames) {
  std::vector<std::complex<float>> result(shape_.bins * frames);
  const std::span<float> input = fft_.signal();
  const auto band = fft_.spectrum().subspan(shape_.first_bin, shape_.bins);
  for (size_t frame = 0; frame < frames; ++frame) {
    const size_t start = frame * shape_.hop_samples - input.size() / 2;  // Before 0 it wraps out of range.
    for (size_t i = 0; i < input.size(); ++i) {
      input[i] = start + i < signal.size() ? signal[start + i] * window_[i] : 0.0F;
    }
    fft_.forward();
    for (size_t bin = 0; bin < band.size(); ++bin) result[bin * frames + frame] = band[bin];
  }
  return result;
}

}  // namespace cocktail::dsp
