#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace cocktail::dsp {

/// For each channel, the p and g of the impulse response g·n³·Re(pⁿ).
struct PoleBank {
  std::vector<float> real;
  std::vector<float> imaginary;
  std::vector<float> gain;
};

/// Fills `energies` (blocks, channels) with the sums of squared outputs. Channels run side by side in the
/// widest vectors that the processor has.
void filter_blocks(const PoleBank& bank, std::span<const float> signal, size_t block_samples,
                   std::span<float> energies);

}  // namespace cocktail::dsp
