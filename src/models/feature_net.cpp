#include "models/feature_net.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <fmt/format.h>

#include "core/errors.hpp"
#include "dsp/mel.hpp"
#include "models/front_end.hpp"

namespace cocktail::models {
namespace {

const CueEncoder& encoder_of(const Model& model) {
  if (!model.description.cue_encoder) throw InternalError("the model has no FeatureNet");
  return *model.description.cue_encoder;
}

}  // namespace

std::vector<std::pair<std::string, std::vector<int64_t>>> FeatureNet::shapes(FeatureNetSize size,
                                                                             int64_t classes) {
  std::vector<std::pair<std::string, std::vector<int64_t>>> all;
  const int64_t hidden = size.hidden;
  for (int64_t layer = 0; layer < size.layers; ++layer) {
    all.push_back({fmt::format("lstm.weight_ih_l{}", layer), {4 * hidden, layer == 0 ? kMelBands : hidden}});
    all.push_back({fmt::format("lstm.weight_hh_l{}", layer), {4 * hidden, hidden}});
    all.push_back({fmt::format("lstm.bias_ih_l{}", layer), {4 * hidden}});
    all.push_back({fmt::format("lstm.bias_hh_l{}", layer), {4 * hidden}});
  }
  all.insert(all.end(), {{"embedding.weight", {kEmbeddingSize, hidden}},
                         {"embedding.bias", {kEmbeddingSize}},
                         {"head.weight", {classes, kEmbeddingSize}},
                         {"head.bias", {classes}}});
  return all;
}

FeatureNet::FeatureNet(FeatureNetSize size, int64_t classes, const at::TensorOptions& options, RandomKey key)
    : size_(size) {
  std::vector<const nn::Parameter*> added;
  for (const auto& [name, sizes] : shapes(size, classes)) {
    const int64_t fan_in = name.starts_with("head") ? kEmbeddingSize : size.hidden;
    added.push_back(&parameters.add(
        {.name = name, .sizes = sizes, .spread = 1 / std::sqrt(static_cast<double>(fan_in))}));
  }
  parameters.allocate(options, options);
  parameters.initialise(key);
  for (const nn::Parameter* parameter : added) {
    leaves_.push_back(parameter->value.variable_data().requires_grad_());
    leaves_.back().mutable_grad() = parameter->gradient;
  }
}

at::Tensor FeatureNet::embed(const at::Tensor& mel) const {
  const at::TensorList all = leaves_;
  const size_t recurrent = 4 * size_.layers;
  const at::Tensor zeros = at::zeros({size_.layers, mel.size(0), size_.hidden}, mel.options());
  const auto [outputs, hidden, cell] = at::lstm(mel, {zeros, zeros}, all.slice(0, recurrent), true,
                                                size_.layers, 0, at::GradMode::is_enabled(), false, true);
  return at_unit_rms(at::linear(outputs.select(1, -1), all[recurrent], all[recurrent + 1]));
}

at::Tensor FeatureNet::classify(const at::Tensor& mel) const {
  return at::linear(embed(mel), leaves_.end()[-2], leaves_.back());
}

at::Tensor FeatureNet::learn(const at::Tensor& mel, const at::Tensor& talkers) const {
  const at::Tensor gradient = parameters.all().gradient.zero_();
  const at::Tensor loss = at::cross_entropy_loss(classify(mel), talkers);
  loss.backward();
  gradient.div_(gradient.norm().clamp_min(1));
  return loss.detach();
}

TrainedFeatureNet::TrainedFeatureNet(const Model& model)
    : network_(encoder_of(model).size, encoder_of(model).classes, at::kFloat, RandomKey(0)),
      mean_(model.cue_encoder.at("mel_mean")),
      deviation_(model.cue_encoder.at("mel_deviation")) {
  network_.parameters.load(model.cue_encoder);
}

at::Tensor TrainedFeatureNet::embed_mel(const at::Tensor& mel) const {
  const at::NoGradGuard inference;
  return network_.embed(loudest_excerpts(mel.sub(mean_).div_(deviation_)));
}

at::Tensor TrainedFeatureNet::embed_sound(const at::Tensor& clips) const {
  dsp::LogMel mel(kRateHz, kMelWindowSamples, kMelHopSamples, kMelBands);
  std::vector<at::Tensor> spectra;
  for (const at::Tensor& clip : clips.div(clips.abs().amax(1, true)).contiguous().unbind())
    spectra.push_back(
        at::tensor(mel({clip.data_ptr<float>(), kClipSamples}, kMelFrames)).view({kMelFrames, kMelBands}));
  return embed_mel(at::stack(spectra));
}

at::Tensor at_unit_rms(const at::Tensor& rows) { return rows.mul(rows.square().mean(1, true).rsqrt()); }

at::Tensor turned_apart(const at::Tensor& pair) {
  // What the two have in common is at right angles to the rest, so the cosine is 0 when both are as long.
  const at::Tensor common = pair.mean(0, true);
  const at::Tensor own = pair.sub(common);
  const double ratio = own[0].norm().div(common.norm()).item<double>();
  return ratio < 1 ? at_unit_rms(own.add(common, ratio)) : pair;
}

at::Tensor excerpts(const at::Tensor& mel, const at::Tensor& starts) {
  const at::Tensor frames = starts.unsqueeze(1).add(at::arange(kFeatureFrames, starts.options()));
  return mel.gather(1, frames.unsqueeze(2).expand({-1, -1, kMelBands}));
}

at::Tensor loudest_excerpts(const at::Tensor& mel) {
  return excerpts(mel, mel.sum(2).unfold(1, kFeatureFrames, 1).sum(2).argmax(1));
}

}  // namespace cocktail::models
