#include "models/network.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty_like.h>

namespace cocktail::models {

using Mode = nn::Tape::Mode;

Network::Network(const Variant& variant, bool with_attention, nn::Backend& backend, int64_t voices)
    : backend(backend),
      res_unet(variant, layers, backend.parameter_options()),
      layout(variant),
      filters_(layers.filters),
      frozen_(with_attention && variant.controls.frozen),
      voices_(voices) {
  std::erase(filters_, &res_unet.output_filter());
  if (with_attention) {
    if (variant.cue == Cue::kActivity) {
      activity_gates = std::make_unique<ActivityGates>(layout, layers.parameters);
    } else {
      attention_net = std::make_unique<AttentionNet>(layout, layers.parameters);
    }
    if (variant.cue == Cue::kEmbedding) voice_encoder = std::make_unique<VoiceEncoder>(layers, voices);
    if (variant.cue != Cue::kTalker) mean_gains = layout.add(layers.statistics, "mean_gain");
  }
  layers.allocate(backend.parameter_options(), backend.working());
}

const nn::Parameter& Network::first_gate_parameter() const {
  return activity_gates ? activity_gates->first_parameter() : attention_net->first_parameter();
}

nn::Parameter Network::trainable() const {
  const nn::Parameter& all = layers.parameters.all();
  const int64_t start = frozen_ ? first_gate_parameter().value.storage_offset() : 0;
  return all.slice(start, all.value.numel() - start);
}

at::Tensor Network::spectrogram(const nn::Tape& tape, const nn::Variable& decoded) const {
  return tape.output(decoded).add(res_unet.output_bias().value[0]);
}

std::vector<ResUnet::Skip> Network::encode(nn::Tape& tape, const at::Tensor& input,
                                           const Gating& gating) const {
  std::vector<ResUnet::Skip> outputs;
  nn::Variable x = tape.input(input);
  for (size_t stage = 0; stage < res_unet.stages(); ++stage) {
    x = gating(stage, res_unet.encode(tape, stage, x));
    outputs.push_back({x});
  }
  return outputs;
}

at::Tensor Network::recover(nn::Tape& tape, std::vector<ResUnet::Skip>& skips) const {
  return spectrogram(tape, res_unet.decode(tape, skips));
}

at::Tensor Network::gains(const at::Tensor& cues) const {
  if (voice_encoder)
    return attention_net->gains(voice_encoder->embed(backend, Mode::kInference, cues).embeddings);
  if (attention_net) return attention_net->gains(cues);
  nn::Tape tape(backend, Mode::kInference);
  std::vector<at::Tensor> parts;
  encode(tape, cues, [&](size_t stage, const nn::Variable& x) {
    if (const auto* gate = layout.gate_of(stage))
      parts.push_back(activity_gates->gains(*gate, x->value.data).flatten(1));
    return x;
  });
  return at::cat(parts, 1);
}

/// The cues go through the encoder in one batch with the mixtures, so that a single backward pass sums the
/// gradients of both, and the norms learn one set of statistics.
std::vector<ResUnet::Skip> Network::encode_beside_cues(nn::Tape& tape, const Batch& batch) const {
  std::vector<ResUnet::Skip> skips =
      encode(tape, at::cat({batch.input, batch.cue}), [&](size_t stage, const nn::Variable& x) {
        const auto* gate = layout.gate_of(stage);
        return gate != nullptr ? activity_gates->gate(tape, *gate, x, batch.cued) : x;
      });
  for (size_t stage = 0; stage < skips.size(); ++stage) {
    if (res_unet.decodes(stage))
      skips[stage].output = tape.first_images(skips[stage].output, batch.input.size(0));
  }
  return skips;
}

at::Tensor Network::fit(nn::Tape& tape, std::vector<ResUnet::Skip> skips, const at::Tensor& target,
                        at::Tensor* output) const {
  const nn::Variable decoded = res_unet.decode(tape, skips);
  const at::Tensor recovered = spectrogram(tape, decoded);
  if (output != nullptr) *output = recovered;

  const at::Tensor error = recovered.sub(target);
  const at::Tensor gradient = error.mul(2.0 / static_cast<double>(error.numel()));
  res_unet.output_bias().gradient[0].copy_(gradient.sum());
  tape.backward(decoded, gradient);
  return error.square().mean();
}

at::Tensor Network::learn(const Batch& batch, at::Tensor* output) const {
  nn::Tape tape(backend, frozen_ ? Mode::kFrozen : Mode::kTraining);
  if (activity_gates) return fit(tape, encode_beside_cues(tape, batch), batch.target, output);
  if (!attention_net)
    return fit(tape, encode(tape, batch.input, [](size_t, const nn::Variable& x) { return x; }), batch.target,
               output);

  // The statistics of so few voices would make each one's embedding depend on the others in its batch.
  std::optional<VoiceEncoder::Pass> voice;
  if (voice_encoder) voice.emplace(voice_encoder->embed(backend, Mode::kFrozen, batch.cue));
  const at::Tensor& embeddings = voice ? voice->embeddings : batch.cue;
  const at::Tensor gains = attention_net->gains(embeddings);
  const at::Tensor gradient = at::empty_like(gains);
  const std::vector<at::Tensor> stage_gains = layout.by_stage(where_cued(gains, batch.cued));
  const std::vector<at::Tensor> stage_gradients = layout.by_stage(gradient);
  const auto gating = [&](size_t stage, const nn::Variable& x) {
    return stage_gains[stage].defined() ? tape.gate(x, stage_gains[stage], stage_gradients[stage]) : x;
  };
  const at::Tensor loss = fit(tape, encode(tape, batch.input, gating), batch.target, output);

  layout.collect(stage_gradients, gradient);
  if (batch.cued.defined()) gradient.mul_(batch.cued);
  const at::Tensor further = attention_net->backward(embeddings, gains, gradient);
  if (voice)
    voice_encoder->backward(*voice, batch.voices, batch.naming_weight,
                            attention_net->embeddings_gradient(further));
  return loss;
}

}  // namespace cocktail::models
