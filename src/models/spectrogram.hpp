#pragma once

#include <ATen/core/Tensor.h>

namespace cocktail::models {

/// log10(max(|2X|², 1)) of an STFT whose last dimension holds the real and imaginary parts. A mixture's STFT
/// is the sum of its parts'.
inline at::Tensor spectrogram_of(const at::Tensor& stft) {
  const at::Tensor squares = stft.mul(stft);
  return squares.select(-1, 0).add(squares.select(-1, 1)).mul_(4).clamp_min_(1).log10_();
}

}  // namespace cocktail::models
