#include "models/unmixing.hpp"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/stack.h>

#include <numbers>

#include "models/front_end.hpp"
#include "models/spectrogram.hpp"
#include "models/windows.hpp"

namespace cocktail::models {

at::Tensor frame_powers(const at::Tensor& stfts) {
  return stfts.to(at::kDouble).square().sum({1, 3}).div(kBins);
}

at::Tensor gains_to_training_level(const Variant& variant, const at::Tensor& powers) {
  // The mean |X|² of the mixtures in training: two clips of speech that each peak at 1, or are at kVoiceRms.
  const double training_power = variant.cue == Cue::kTalker ? 27 : 12;
  const at::Tensor sounding_power = powers.sum(1).div(powers.gt(0).sum(1));  // Padding does not count.
  return sounding_power.div(training_power).rsqrt().nan_to_num(1);
}

at::Tensor mask_of(const at::Tensor& recovered, const at::Tensor& mixture) {
  // A network that gives the target a cell with probability p recovers about p times the mixture's level
  // above the floor, since it minimises the squared error of that level. The best mask for the sound is then
  // p itself, where the ratio of the amplitudes would be far smaller. The offset and the power did best on
  // held-out training talkers.
  constexpr double kOffset = 0.5, kPower = 1.5;
  return recovered.clamp_min(0).add_(kOffset).div_(mixture.add(kOffset)).clamp_max_(1).pow_(kPower);
}

at::Tensor attended_mask(const TrainedNetwork& network, const at::Tensor& stfts, const Listening& listening) {
  const at::Tensor gains = gains_to_training_level(network.variant(), frame_powers(stfts));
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
  const int64_t frames =
      std::max<int64_t>(kFrames, static_cast<int64_t>(mixture.size() / kStft.hop_samples) + 1);
  dsp::Stft transform(kStft);
  std::vector<std::complex<float>> cells = transform(mixture, frames);
  const at::Tensor stft = at::from_blob(cells.data(), {kBins, frames, 2}, at::kFloat);

  const auto analyse = [&](const std::vector<int64_t>& starts) {
    std::vector<at::Tensor> windows(starts.size());
    for (size_t i = 0; i < starts.size(); ++i)
      windows[i] = stft.narrow(1, starts[i] / static_cast<int64_t>(kStft.hop_samples), kFrames);
    return std::vector{attended_mask(network, at::stack(windows), listening)};
  };
  // No window reads these frames again, so they can be masked in place.
  Windows{frames}.slide(analyse, [&](size_t, int64_t first, const at::Tensor& mask) {
    stft.narrow(1, first, mask.size(1)).mul_(mask.unsqueeze(-1));
  });
  return transform.inverse(cells, mixture.size());
}

}  // namespace cocktail::models
