#include "models/network.hpp"

#include <ATen/ops/addmm.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/mm.h>
#include <fmt/format.h>

namespace cocktail::models {

AttentionNet::AttentionNet(const Variant& variant, nn::ParameterSet& parameters)
    : parameters_(parameters), stages_(variant.stages), channel_gates_(variant.controls.channel_gates) {
  const auto add = [&](size_t stage, const char* part, const std::vector<int64_t>& inputs) {
    const int64_t rows = channel_gates_ ? 1 : stages_[stage].frequency;
    nn::ParameterSpec spec{.name = fmt::format("gates.{}.{}", stage, part),
                           .sizes = {rows, stages_[stage].channels},
                           .padded_sizes = {rows, nn::padded(stages_[stage].channels)},
                           .order = {1, 0}};
    for (const int64_t size : inputs) {
      spec.order.push_back(std::ssize(spec.sizes));
      spec.sizes.push_back(size);
      spec.padded_sizes.push_back(size);
    }
    return &parameters.add(std::move(spec));
  };
  for (size_t stage = 0; stage < stages_.size(); ++stage) {
    if (!variant.controls.gateless.contains(stage))
      gates_.push_back({.stage = stage, .weight = add(stage, "weight", {kEmbeddingSize})});
  }
  for (Gate& gate : gates_) gate.bias = add(gate.stage, "bias", {});
}

at::Tensor AttentionNet::gains(const at::Tensor& embeddings) const {
  return at::addmm(bias().value, embeddings, weight().value.view({-1, kEmbeddingSize}).t())
      .sigmoid_()
      .mul_(2);
}

at::Tensor AttentionNet::part_of(const at::Tensor& gains, const Gate& gate) const {
  const at::Tensor& own = gate.bias->value;
  return gains.narrow(1, own.storage_offset() - gates_[0].bias->value.storage_offset(), own.numel())
      .unflatten(1, own.sizes());
}

std::vector<at::Tensor> AttentionNet::by_stage(const at::Tensor& gains) const {
  std::vector<at::Tensor> parts(stages_.size());
  for (const Gate& gate : gates_) {
    const at::Tensor part = part_of(gains, gate);
    parts[gate.stage] = channel_gates_ ? part.repeat({1, stages_[gate.stage].frequency, 1}) : part;
  }
  return parts;
}

void AttentionNet::backward(const at::Tensor& embeddings, const at::Tensor& gains,
                            const at::Tensor& gains_gradient,
                            const std::vector<at::Tensor>& stage_gradients) const {
  if (channel_gates_) {  // Otherwise they are views of the whole.
    for (const Gate& gate : gates_)
      part_of(gains_gradient, gate).copy_(stage_gradients[gate.stage].sum(1, true));
  }
  const at::Tensor gradient = gains.addcmul(gains, gains, -0.5).mul_(gains_gradient);  // g′ = g - g²/2.
  at::Tensor weight_gradient = weight().gradient.view({-1, kEmbeddingSize});
  at::mm_out(weight_gradient, gradient.t(), embeddings);
  bias().gradient.copy_(gradient.sum(0));
}

Network::Network(const Variant& variant, bool with_attention, nn::Backend& backend)
    : backend(backend),
      res_unet(variant, layers, backend.parameter_options()),
      attention(with_attention ? std::make_unique<AttentionNet>(variant, layers.parameters) : nullptr),
      frozen_(with_attention && variant.controls.frozen) {
  layers.allocate(backend.parameter_options(), backend.working());
}

std::vector<const nn::Parameter*> Network::hidden_filters() const {
  if (frozen_) return {};
  std::vector<const nn::Parameter*> filters = layers.filters;
  std::erase(filters, &res_unet.output_filter());
  return filters;
}

at::Tensor Network::spectrogram(const nn::Tape& tape, const nn::Variable& decoded) const {
  return tape.output(decoded).add(res_unet.output_bias().value[0]);
}

std::vector<ResUnet::Skip> Network::encode(nn::Tape& tape, const at::Tensor& input,
                                           const std::vector<at::Tensor>& gains,
                                           const std::vector<at::Tensor>& gradients) const {
  std::vector<ResUnet::Skip> outputs;
  nn::Variable x = tape.input(input);
  for (size_t stage = 0; stage < res_unet.stages(); ++stage) {
    x = res_unet.encode(tape, stage, x);
    if (!gains.empty() && gains[stage].defined())
      x = tape.gate(x, gains[stage], gradients.empty() ? at::Tensor() : gradients[stage]);
    outputs.push_back({x});
  }
  return outputs;
}

at::Tensor Network::recover(nn::Tape& tape, std::vector<ResUnet::Skip>& skips) const {
  return spectrogram(tape, res_unet.decode(tape, skips));
}

at::Tensor Network::learn(const at::Tensor& input, const at::Tensor& target, const at::Tensor& embeddings,
                          at::Tensor* output) const {
  nn::Tape tape(backend, frozen_ ? nn::Tape::Mode::kFrozen : nn::Tape::Mode::kTraining);
  at::Tensor gains, gains_gradient;
  std::vector<at::Tensor> stage_gains, stage_gradients;
  if (attention) {
    gains = attention->gains(embeddings);
    gains_gradient = at::empty_like(gains);
    stage_gains = attention->by_stage(gains);
    stage_gradients = attention->by_stage(gains_gradient);
  }
  std::vector<ResUnet::Skip> skips = encode(tape, input, stage_gains, stage_gradients);
  const nn::Variable decoded = res_unet.decode(tape, skips);
  const at::Tensor recovered = spectrogram(tape, decoded);
  if (output != nullptr) *output = recovered;

  const at::Tensor error = recovered.sub(target);
  const at::Tensor gradient = error.mul(2.0 / static_cast<double>(error.numel()));
  res_unet.output_bias().gradient[0].copy_(gradient.sum());
  tape.backward(decoded, gradient);
  if (attention) attention->backward(embeddings, gains, gains_gradient, stage_gradients);
  return error.square().mean();
}

}  // namespace cocktail::models
