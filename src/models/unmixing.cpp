#include "models/unmixing.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include <numbers>

#include "models/front_end.hpp"
#include "models/spectrogram.hpp"

namespace cocktail::models {

at::Tensor mask_of(const at::Tensor& recovered, const at::Tensor& mixture) {
  // A network that gives the target a cell with probability p recovers about p times the mixture's level above the
  // floor, since it minimises the squared error of that level. The best mask for the sound is then p itself, where the
  // ratio of the amplitudes would be far smaller. The offset and the power did best on held-out training talkers.
  constexpr double kOffset = 0.5, kPower = 1.5;
  return recovered.clamp_min(0).add_(kOffset).div_(mixture.add(kOffset)).clamp_max_(1).pow_(kPower);
}

at::Tensor attended_mask(const TrainedNetwork& network, const at::Tensor& stfts, const Listening& listening) {
  // The mean |X|² of the mixtures in training: two clips of speech that each peak at 1, or are at kVoiceRms.
  const double training_power = network.variant().cue == Cue::kTalker ? 27 : 12;
  const at::Tensor powers = stfts.to(at::kDouble).square().sum({1, 3}).div(kBins);
  const at::Tensor sounding_power = powers.sum(1).div(powers.gt(0).sum(1));  // Padding does not count.
  const at::Tensor gains = sounding_power.div(training_power).rsqrt().nan_to_num(1);
  const at::Tensor mixtures =
      spectrogram_of(stfts.mul(gains.view({-1, 1, 1, 1})).to(network.parameter_options()));
  if (!listening.rival.defined())
    return mask_of(network.recover(mixtures, {listening.target}).squeeze(1), mixtures);
  const at::Tensor recovered = network.recover(mixtures, {listening.target, listening.rival});
  // With amplitudes a = 10^(s / 2), this is a1 / (a1 + a2).
  return recovered.select(1, 0).sub(recovered.select(1, 1)).mul_(std::numbers::ln10 / 2).sigmoid_();
}

std::vector<float> attended_voice(const TrainedNetwork& network, std::span<const float> mixture,
                                  const Listening& listening) {
  constexpr int64_t kWindowsAtOnce = 4;
  const int64_t frames =
      std::max<int64_t>(kFrames, static_cast<int64_t>(mixture.size() / kStft.hop_samples) + 1);
  dsp::Stft transform(kStft);
  std::vector<std::complex<float>> cells = transform(mixture, frames);
  const at::Tensor stft = at::from_blob(cells.data(), {kBins, frames, 2}, at::kFloat);

  // Windows overlap by half, the last one ends with the sound, and their masks are cross-faded.
  const at::Tensor fade =
      at::arange(kFrames, at::kFloat).add(0.5).mul(std::numbers::pi / kFrames).sin().square();
  const at::Tensor mask = at::zeros({kBins, frames});
  const at::Tensor weight = at::zeros({frames});
  const int64_t windows = (frames - 1) / (kFrames / 2);
  const auto within = [&](const at::Tensor& all, int64_t dimension, int64_t window) {
    return all.narrow(dimension, std::min(window * kFrames / 2, frames - kFrames), kFrames);
  };
  for (int64_t first = 0; first < windows; first += kWindowsAtOnce) {
    std::vector<at::Tensor> batch;
    for (int64_t window = first; window < std::min(first + kWindowsAtOnce, windows); ++window)
      batch.push_back(within(stft, 1, window));
    const at::Tensor masks = attended_mask(network, at::stack(batch), listening);
    for (int64_t i = 0; i < masks.size(0); ++i) {
      within(mask, 1, first + i).addcmul_(masks[i], fade);
      within(weight, 0, first + i).add_(fade);
    }
  }
  mask.div_(weight);
  stft.mul_(mask.unsqueeze(-1));
  return transform.inverse(cells, mixture.size());
}

}  // namespace cocktail::models
