#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/parameters.hpp"

namespace cocktail::nn {

/// The bytes of a file that Python's `torch.load(weights_only=True)` opens as a dict of tensors.
std::vector<uint8_t> save_weights(const StateDict& state);
StateDict load_weights(std::span<const uint8_t> bytes);

}  // namespace cocktail::nn
