#pragma once

#include "models/trained_network.hpp"

/// From recovered spectrograms to sound. STFTs are (batch, kBins, frames, 2).
namespace cocktail::models {

/// Whom to extract, as TrainedNetwork takes attention.
struct Listening {
  at::Tensor target;
  /// The only other talker, if that is known. The two voices then add up to the mixture.
  at::Tensor rival;
};

/// (batch, frames): the mean |X|² of each frame.
at::Tensor frame_powers(const at::Tensor& stfts);
/// (batch): the factors that bring sounds with these powers to the level of the mixtures in training.
at::Tensor gains_to_training_level(const Variant& variant, const at::Tensor& powers);

/// The share of each cell's amplitude that is the target's, from its recovered spectrogram and the mixture's.
at::Tensor mask_of(const at::Tensor& recovered, const at::Tensor& mixture);

/// (batch, kBins, kFrames): the target's share of each cell's amplitude. The mixtures may be at any level.
at::Tensor attended_mask(const TrainedNetwork& network, const at::Tensor& stfts, const Listening& listening);

/// The target's part of a mixture of any length at kRateHz, within the network's band.
std::vector<float> attended_voice(const TrainedNetwork& network, std::span<const float> mixture,
                                  const Listening& listening);

}  // namespace cocktail::models
