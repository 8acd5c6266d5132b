#include "models/spectrogram.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

#include "models/front_end.hpp"

namespace cocktail::models {

at::Tensor stfts_of(const at::Tensor& clips) {
  dsp::Stft transform(kStft);
  const at::Tensor stfts = at::empty({clips.size(0), kBins, kFrames, 2}, at::kFloat);
  for (int64_t i = 0; i < clips.size(0); ++i) {
    const at::Tensor clip = clips[i].contiguous();
    std::ranges::copy(transform({clip.data_ptr<float>(), kClipSamples}, kFrames),
                      static_cast<std::complex<float>*>(stfts[i].data_ptr()));
  }
  return stfts;
}

at::Tensor waveforms_of(const at::Tensor& stfts, int64_t samples) {
  dsp::Stft transform(kStft);
  std::vector<at::Tensor> waveforms;
  for (const at::Tensor& stft : stfts.to(at::kCPU, at::kFloat).contiguous().unbind()) {
    const std::span cells(static_cast<const std::complex<float>*>(stft.data_ptr()), stft.numel() / 2);
    waveforms.push_back(at::tensor(transform.inverse(cells, samples)));
  }
  return at::stack(waveforms);
}

at::Tensor at_voice_level(const at::Tensor& waveforms) {
  return waveforms.mul(waveforms.square().mean(-1, true).rsqrt_().mul_(kVoiceRms));
}

}  // namespace cocktail::models
