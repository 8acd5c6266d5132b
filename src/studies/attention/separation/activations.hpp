#pragma once

#include <optional>

#include "studies/attention/separation/request.hpp"

namespace cocktail::attention {

struct ActivationsRequest : Request {
  /// The stages that get attention, and those that are stored, each as "2" or "S2". Empty for all.
  std::vector<std::string> gated;
  std::vector<std::string> stages;
  /// Without it, the sound is brought to the level of the training mixtures.
  std::optional<double> amplification_db;
  /// The program's.
  std::string version;
};

/// Writes the HDF5 file that docs/activations.md describes.
void write_activations(const ActivationsRequest& request);

}  // namespace cocktail::attention
