#pragma once

#include <ATen/core/Tensor.h>

/// Between sounds, their STFTs (batch, kBins, frames, 2) and spectrograms.
namespace cocktail::models {

/// log10(max(|2X|², 1)) of an STFT whose last dimension holds the real and imaginary parts. A mixture's STFT
/// is the sum of its parts'.
inline at::Tensor spectrogram_of(const at::Tensor& stft) {
  const at::Tensor squares = stft.mul(stft);
  return squares.select(-1, 0).add(squares.select(-1, 1)).mul_(4).clamp_min_(1).log10_();
}

/// Of clips (batch, kClipSamples) on the CPU.
at::Tensor stfts_of(const at::Tensor& clips);
/// The reverse: (batch, samples), on the CPU.
at::Tensor waveforms_of(const at::Tensor& stfts, int64_t samples);

/// Each waveform (..., sample) at an RMS of kVoiceRms.
at::Tensor at_voice_level(const at::Tensor& waveforms);

}  // namespace cocktail::models
