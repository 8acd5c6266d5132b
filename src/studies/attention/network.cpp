#include "studies/attention/network.hpp"

#include <ATen/ops/addmm.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/mm.h>
#include <fmt/format.h>

namespace cocktail::attention {

AttentionNet::AttentionNet(const Variant& variant, nn::ParameterSet& parameters) : parameters_(parameters) {
  for (const auto& [channels, frequency, time] : variant.stages) {
    weights_.push_back(&parameters.add({.name = fmt::format("gates.{}.weight", weights_.size()),
                                        .sizes = {frequency, channels, kEmbeddingSize},
                                        .padded_sizes = {frequency, nn::padded(channels), kEmbeddingSize},
                                        .order = {1, 0, 2}}));
  }
  for (const auto& [channels, frequency, time] : variant.stages) {
    biases_.push_back(&parameters.add({.name = fmt::format("gates.{}.bias", biases_.size()),
                                       .sizes = {frequency, channels},
                                       .padded_sizes = {frequency, nn::padded(channels)},
                                       .order = {1, 0}}));
  }
}

at::Tensor AttentionNet::gains(const at::Tensor& embeddings) const {
  return at::addmm(bias().value, embeddings, weight().value.view({-1, kEmbeddingSize}).t())
      .sigmoid_()
      .mul_(2);
}

at::Tensor AttentionNet::of_stage(const at::Tensor& gains, size_t stage) const {
  const at::Tensor& own = biases_[stage]->value;
  return gains.narrow(1, own.storage_offset() - biases_[0]->value.storage_offset(), own.numel())
      .unflatten(1, own.sizes());
}

void AttentionNet::backward(const at::Tensor& embeddings, const at::Tensor& gains,
                            const at::Tensor& gains_gradient) const {
  const at::Tensor gradient = gains.addcmul(gains, gains, -0.5).mul_(gains_gradient);  // g′ = g - g²/2.
  at::Tensor weight_gradient = weight().gradient.view({-1, kEmbeddingSize});
  at::mm_out(weight_gradient, gradient.t(), embeddings);
  bias().gradient.copy_(gradient.sum(0));
}

Network::Network(const Variant& variant, bool with_attention, nn::Backend& backend)
    : backend(backend),
      res_unet(variant, layers, backend.reals()),
      attention(with_attention ? std::make_unique<AttentionNet>(variant, layers.parameters) : nullptr) {
  layers.allocate(backend.reals(), backend.activations());
}

at::Tensor Network::spectrogram(const nn::Pass& pass, const nn::Signal& decoded) const {
  return pass.output(decoded).add(res_unet.output_bias().value[0]);
}

at::Tensor Network::recover(nn::Pass& pass, const std::vector<nn::Signal>& skips) const {
  return spectrogram(pass, res_unet.decode(pass, skips));
}

at::Tensor Network::learn(const at::Tensor& input, const at::Tensor& target, const at::Tensor& embeddings,
                          at::Tensor* output) const {
  nn::Pass pass(backend, nn::Pass::Mode::kTraining);
  const at::Tensor gains = attention ? attention->gains(embeddings) : at::Tensor();
  const at::Tensor gains_gradient = attention ? at::empty_like(gains) : at::Tensor();
  std::vector<nn::Signal> skips;
  nn::Signal x = pass.input(input);
  for (size_t stage = 0; stage < res_unet.stages(); ++stage) {
    x = res_unet.encode(pass, stage, x);
    if (attention)
      x = pass.gate(x, attention->of_stage(gains, stage), attention->of_stage(gains_gradient, stage));
    skips.push_back(x);
  }
  const nn::Signal decoded = res_unet.decode(pass, skips);
  const at::Tensor recovered = spectrogram(pass, decoded);
  if (output != nullptr) *output = recovered;

  const at::Tensor error = recovered.sub(target);
  const at::Tensor gradient = error.mul(2.0 / static_cast<double>(error.numel()));
  res_unet.output_bias().gradient[0].copy_(gradient.sum());
  pass.backward(decoded, gradient);
  if (attention) attention->backward(embeddings, gains, gains_gradient);
  return error.square().mean();
}

}  // namespace cocktail::attention
