#pragma once

#include <filesystem>
#include <span>

#include "models/description.hpp"
#include "nn/parameters.hpp"

/// The files of weights/: dicts that `torch.load(path, weights_only=True)` opens.
namespace cocktail::models {

struct Model {
  Description description;
  /// The network's state, and if it was trained on a pair, its `embeddings` (talker, kEmbeddingSize).
  nn::StateDict network;
  /// FeatureNet's state, and the `mel_mean` and `mel_deviation` that standardise its input.
  nn::StateDict cue_encoder;

  /// Only for a model that has a network.
  const Variant& variant() const;
};

std::vector<uint8_t> save_model(const Model& model);
/// The reverse. Throws UserError, naming `file`, unless the bytes are a model file that this program knows.
Model load_model(std::span<const uint8_t> bytes, const std::string& file);

/// Reads a user's file, which must hold a network with every tensor that its description calls for.
Model read_network(const std::filesystem::path& path);
/// Where a network of format 1 has its FeatureNet. read_network() adds it to the model, if it is there.
std::filesystem::path format1_feature_net(const std::filesystem::path& network);

}  // namespace cocktail::models
