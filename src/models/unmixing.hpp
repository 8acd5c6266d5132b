#pragma once

#include "models/trained_network.hpp"

/// From recovered spectrograms to sound. STFTs are (batch, kBins, frames, 2).
namespace cocktail::models {

/// (batch, kBins, kFrames): talker 0's share of the amplitudes that the network recovers for talkers 0 and 1.
/// Talker 1 has the rest. The mixtures may be at any level.
at::Tensor first_talkers_mask(const TrainedNetwork& network, const at::Tensor& stfts);

/// (batch, samples), on the CPU.
at::Tensor waveforms_of(const at::Tensor& stfts, int64_t samples);

/// Talker 0's or talker 1's part of a mixture of any length at kRateHz, within the network's band.
std::vector<float> attended_voice(const TrainedNetwork& network, std::span<const float> mixture,
                                  size_t talker);

}  // namespace cocktail::models
