#include "models/res_unet.hpp"

#include <fmt/format.h>

namespace cocktail::models {
namespace {

using Method = nn::Resampling::Method;

nn::ImageSize size_of(Stage stage) { return {stage.frequency, stage.time}; }
nn::ImageSize blocks_of(Stage stage) { return {2 * stage.frequency, 2 * stage.time, true}; }

const nn::Parameter& merge_part(nn::Layers& layers, const std::string& name, int64_t channels, bool skips) {
  return layers.convolution(name + ".merge", channels, channels, 3, (skips ? 18 : 9) * channels);
}

}  // namespace

ResUnet::ResBlock::ResBlock(nn::Layers& layers, const std::string& name, int64_t in, int64_t out)
    : shortcut(in != out ? &layers.convolution(name + ".shortcut", in, out, 1) : nullptr),
      conv1(layers.convolution(name + ".conv1", in, out, 3)),
      norm1(layers.norm(name + ".norm1", out)),
      conv2(layers.convolution(name + ".conv2", out, out, 3)),
      norm2(layers.norm(name + ".norm2", out,
                        in != out ? &layers.bias(name + ".shortcut", out, in) : nullptr)) {}

nn::Variable ResUnet::ResBlock::operator()(nn::Tape& tape, const nn::Variable& x) const {
  const nn::Variable inner = tape.convolve(x, conv1, {.norm = &norm1});
  return tape.convolve(inner, conv2,
                       {.norm = &norm2, .residual = shortcut != nullptr ? tape.convolve(x, *shortcut) : x});
}

ResUnet::Down::Down(nn::Layers& layers, const std::string& name, Stage below, Stage stage,
                    const at::TensorOptions& options)
    : resize({Method::kBilinear, size_of(below), blocks_of(stage), options}),
      conv(layers.strided_convolution(name + ".conv", below.channels)),
      norm(layers.norm(name + ".norm", below.channels)) {}

nn::Variable ResUnet::Down::operator()(nn::Tape& tape, const nn::Variable& x) const {
  return tape.convolve(tape.resize(x, resize), conv, {.norm = &norm});
}

ResUnet::Up::Up(nn::Layers& layers, const std::string& name, Stage below, Stage stage, bool skips,
                const at::TensorOptions& options)
    : resize({Method::kBilinear, blocks_of(stage), size_of(below), options}),
      enlarge({Method::kNearest, size_of(stage), size_of(below), options}),
      transpose(layers.transposed_convolution(name + ".transpose", below.channels)),
      norm1(layers.norm(name + ".norm1", below.channels)),
      conv(layers.convolution(name + ".conv", below.channels, below.channels, 3)),
      norm2(layers.norm(name + ".norm2", below.channels)),
      merge_own(merge_part(layers, name, below.channels, skips)),
      merge_skip(skips ? &merge_part(layers, name, below.channels, skips) : nullptr),
      merge_norm(layers.norm(name + ".merge_norm", below.channels)) {}

nn::Variable ResUnet::Up::operator()(nn::Tape& tape, const nn::Variable& x, Skip& skip) const {
  const nn::Variable inner = tape.resize(tape.convolve(x, transpose), resize, {.norm = &norm1});
  const nn::Variable own = tape.convolve(inner, conv, {.norm = &norm2, .residual = tape.resize(x, enlarge)});
  // Convolving the two joined along channels is adding their convolutions.
  if (merge_skip != nullptr && !skip.convolved) skip.convolved = tape.convolve(skip.output, *merge_skip);
  return tape.convolve(own, merge_own, {.norm = &merge_norm, .partial = skip.convolved});
}

ResUnet::ResUnet(const Variant& variant, nn::Layers& layers, const at::TensorOptions& options)
    : skips_(variant.controls.skips), encoder_(variant.stages.size()), decoder_(variant.stages.size()) {
  for (size_t i = 0; i < stages(); ++i) {
    const Stage stage = variant.stages[i];
    const Stage below = i > 0 ? variant.stages[i - 1] : Stage{.channels = 1};
    const auto add_block = [&](std::vector<ResBlock>& blocks, const char* side, int64_t in, int64_t out) {
      blocks.emplace_back(layers, fmt::format("{}.{}.blocks.{}", side, i, blocks.size()), in, out);
    };
    add_block(encoder_[i].blocks, "encoder", below.channels, stage.channels);
    for (int64_t j = 0; j < variant.k; ++j)
      add_block(encoder_[i].blocks, "encoder", stage.channels, stage.channels);
    for (int64_t j = 0; j < variant.m; ++j)
      add_block(decoder_[i].blocks, "decoder", stage.channels, stage.channels);
    if (i == 0) continue;
    encoder_[i].down.emplace(layers, fmt::format("encoder.{}.down", i), below, stage, options);
    add_block(decoder_[i].blocks, "decoder", stage.channels, below.channels);
    decoder_[i].up.emplace(layers, fmt::format("decoder.{}.up", i), below, stage, variant.controls.skips,
                           options);
  }
  output_ = &layers.convolution("output", variant.stages[0].channels, 1, 3);
  output_bias_ = &layers.bias("output", 1, 9 * variant.stages[0].channels);
}

nn::Variable ResUnet::encode(nn::Tape& tape, size_t stage, nn::Variable x) const {
  const auto& [down, blocks] = encoder_[stage];
  if (down) x = (*down)(tape, x);
  for (const ResBlock& block : blocks) x = block(tape, x);
  return x;
}

nn::Variable ResUnet::decode(nn::Tape& tape, std::vector<Skip>& skips) const {
  nn::Variable x = skips.back().output;
  for (size_t stage = stages(); stage-- > 0;) {
    const auto& [blocks, up] = decoder_[stage];
    for (const ResBlock& block : blocks) x = block(tape, x);
    if (up) x = (*up)(tape, x, skips[stage - 1]);
  }
  return tape.convolve(x, *output_);
}

}  // namespace cocktail::models
