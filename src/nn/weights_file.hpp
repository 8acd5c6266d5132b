#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/parameters.hpp"

namespace cocktail::nn {

/// A dict that Python's `torch.load(weights_only=True)` opens.
struct WeightsFile {
  StateDict tensors;
  /// The entries that are strings.
  std::map<std::string, std::string> texts;
};

std::vector<uint8_t> save_weights(const WeightsFile& file);
/// Throws std::exception if the bytes are not such a dict.
WeightsFile load_weights(std::span<const uint8_t> bytes);

}  // namespace cocktail::nn
