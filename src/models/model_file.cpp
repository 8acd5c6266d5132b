#include "models/model_file.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/tensor.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/files.hpp"
#include "models/feature_net.hpp"
#include "models/front_end.hpp"
#include "models/network.hpp"
#include "nn/weights_file.hpp"

namespace cocktail::models {
namespace {

const std::string kDescriptionEntry = "description";
/// Before the names of a cue encoder's tensors, in a file that holds a network too.
const std::string kCuePrefix = "cue_encoder.";

/// The stage table and the numbers of blocks, as the tensors `stages` and `blocks`.
nn::StateDict size_tensors(const Variant& variant) {
  return {{"stages", at::tensor(variant.stage_table(), at::kLong).view({-1, 3})},
          {"blocks", at::tensor({variant.k, variant.m}, at::kLong)}};
}

/// A network of format 1 has no description, so its tensors' shapes must stand in. They do not tell whether
/// it was frozen, which matters only in training.
Description migrate_format1(const nn::StateDict& weights) {
  const auto number = [](const at::Tensor& row, int index) { return row[index].item<int64_t>(); };
  Variant variant{.k = number(weights.at("blocks"), 0), .m = number(weights.at("blocks"), 1)};
  for (const at::Tensor& row : weights.at("stages").unbind()) {
    const auto gate = weights.find(fmt::format("gates.{}.bias", variant.stages.size()));
    if (gate == weights.end()) {
      variant.controls.gateless.insert(variant.stages.size());
    } else {
      variant.controls.channel_gates = gate->second.size(1) == 1;
    }
    variant.stages.push_back({number(row, 0), number(row, 1), number(row, 2)});
  }
  variant.controls.skips = weights.at("decoder.1.up.merge.weight").size(1) > variant.stages.at(0).channels;
  return {.variant = variant, .talkers = {"sp1", "sp2"}};
}

nn::WeightsFile unpack(std::span<const uint8_t> bytes, const std::string& file) {
  try {
    return nn::load_weights(bytes);
  } catch (const std::exception&) {
    throw UserError(file, "is damaged, or is no model file: it does not open as a PyTorch dict of tensors");
  }
}

std::vector<uint8_t> bytes_of(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, size_t{1} << 34);
  return {bytes.begin(), bytes.end()};
}

/// Format 1 kept FeatureNet in a file of its own, again without a description.
void migrate_format1_feature_net(const std::filesystem::path& path, Model& model) {
  if (!std::filesystem::exists(path)) return;
  const nn::WeightsFile contents = unpack(bytes_of(path), path.string());
  const nn::StateDict& weights = contents.tensors;
  if (!contents.texts.empty() || !weights.contains("lstm.weight_hh_l0") || !weights.contains("head.bias"))
    return;
  CueEncoder encoder{{weights.at("lstm.weight_hh_l0").size(-1), 0}, weights.at("head.bias").numel()};
  while (weights.contains(fmt::format("lstm.weight_hh_l{}", encoder.size.layers))) ++encoder.size.layers;
  model.description.cue_encoder = encoder;
  model.cue_encoder = weights;
}

Description description_of(const nn::WeightsFile& contents, const std::string& file) {
  if (const auto text = contents.texts.find(kDescriptionEntry); text != contents.texts.end())
    return parse_description(text->second, file);
  try {
    return migrate_format1(contents.tensors);
  } catch (const std::exception&) {
    throw UserError(file, "is not a network of cocktail: it has no entry 'description'");
  }
}

bool can_be_built(const Variant& variant) {
  const std::vector<Stage>& stages = variant.stages;
  return stages.size() >= 2 && stages[0].frequency == kBins && stages[0].time == kFrames &&
         std::ranges::min(variant.stage_table()) > 0 && std::min(variant.k, variant.m) >= 0 &&
         variant.controls.gateless.size() < stages.size();
}

/// Loading would leave a tensor that is missing at zero, and so give a wrong answer without a word.
void check_tensors(const Model& model, const Variant& variant, const std::string& file) {
  const auto damaged = [&](const std::string& cause) { return UserError(file, "is damaged: " + cause); };
  nn::StateDict held = model.network;
  for (const auto& [name, tensor] : model.cue_encoder) held[kCuePrefix + name] = tensor;
  const auto tensor_like = [&](const std::string& name, const at::Tensor& expected) {
    const auto found = held.find(name);
    if (found == held.end()) throw damaged(fmt::format("it lacks the tensor {}", name));
    if (found->second.sizes() != expected.sizes()) {
      throw damaged(fmt::format("{} has the shape {}, but its description calls for {}", name,
                                found->second.sizes().vec(), expected.sizes().vec()));
    }
    return found->second;
  };
  if (!can_be_built(variant)) throw damaged("it describes no possible network");
  for (const auto& [name, sizes] : size_tensors(variant)) {
    if (!tensor_like(name, sizes).to(at::kLong).equal(sizes))
      throw damaged(fmt::format("its tensor {} contradicts its description", name));
  }
  const auto backend = nn::make_backend({.portable = true});
  nn::StateDict expected = Network(variant, true, *backend).layers.state();
  if (variant.cue == Cue::kTalker)
    expected["embeddings"] = at::empty({std::ssize(model.description.talkers), kEmbeddingSize});
  if (const auto& encoder = model.description.cue_encoder) {
    const auto [hidden, layers] = encoder->size;
    if (std::min({hidden, layers, encoder->classes}) < 1 ||
        std::max({hidden, layers, encoder->classes}) > 4096)
      throw damaged("it describes no possible FeatureNet");
    for (const auto& [name, shape] : FeatureNet::shapes(encoder->size, encoder->classes))
      expected[kCuePrefix + name] = at::empty(shape, at::kMeta);
    for (const char* name : {"mel_mean", "mel_deviation"})
      expected[kCuePrefix + name] = at::empty({kMelBands});
  }
  for (const auto& [name, tensor] : expected) {
    if (!std::isfinite(tensor_like(name, tensor).sum().item<double>()))
      throw damaged(fmt::format("{} is not finite", name));
  }
}

}  // namespace

const Variant& Model::variant() const {
  if (!description.variant) throw InternalError("the model has no network");
  return *description.variant;
}

std::vector<uint8_t> save_model(const Model& model) {
  const std::optional<Variant>& variant = model.description.variant;
  nn::WeightsFile contents{model.network, {{kDescriptionEntry, to_json(model.description)}}};
  if (variant) contents.tensors.merge(size_tensors(*variant));
  for (const auto& [name, tensor] : model.cue_encoder)
    contents.tensors[variant ? kCuePrefix + name : name] = tensor;
  return nn::save_weights(contents);
}

Model load_model(std::span<const uint8_t> bytes, const std::string& file) {
  const nn::WeightsFile contents = unpack(bytes, file);
  Model model{description_of(contents, file)};
  for (const auto& [name, tensor] : contents.tensors) {
    if (name.starts_with(kCuePrefix)) {
      model.cue_encoder[name.substr(kCuePrefix.size())] = tensor;
    } else {
      (model.description.variant ? model.network : model.cue_encoder)[name] = tensor;
    }
  }
  return model;
}

std::filesystem::path format1_feature_net(const std::filesystem::path& network) {
  return network.parent_path() / "feature_net.pt";
}

Model read_network(const std::filesystem::path& path) {
  Model model = load_model(bytes_of(path), path.string());
  if (model.description.settings.empty() && model.description.variant && !model.description.cue_encoder)
    migrate_format1_feature_net(format1_feature_net(path), model);
  if (!model.description.variant)
    throw UserError(path.string(), "holds only a cue encoder; give a network, such as weights/n6k3m3.pt");
  check_tensors(model, *model.description.variant, path.string());
  return model;
}

}  // namespace cocktail::models
