#pragma once

#include <cstddef>
#include <span>

namespace cocktail::dsp {

/// The filters go through a signal in chunks of this many samples.
inline constexpr size_t kChunkSamples = 64;
/// The channels in the widest vector.
inline constexpr size_t kGroupChannels = 16;

/// For a group of channels whose impulse responses are g·n³·Re(pⁿ), and one n: g·p⁻ⁿ and pⁿ.
struct alignas(64) PolePowers {
  float in_re[kGroupChannels], in_im[kGroupChannels];
  float out_re[kGroupChannels], out_im[kGroupChannels];
};

/// Fills `energies` (blocks, channels) with the sums of squared outputs. `powers` is (groups, n from 0 to
/// kChunkSamples inclusive). Channels run side by side in the widest vectors that the processor has.
void filter_blocks(const PolePowers* powers, size_t channels, const float* signal, size_t block_samples,
                   std::span<float> energies);

}  // namespace cocktail::dsp
