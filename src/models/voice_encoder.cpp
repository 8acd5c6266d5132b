#include "models/voice_encoder.hpp"

#include <ATen/ops/mm.h>
#include <fmt/format.h>

#include <cmath>

#include "models/variant.hpp"

namespace cocktail::models {
namespace {

constexpr int kHiddenLayers = 3;
constexpr int64_t kWidth = 256;
/// The pairs of frames are laid out as a square image, of the size that the kernels meet in a network's top
/// stages.
constexpr int64_t kSide = 8;
constexpr int64_t kInputs = 2 * kBins;
static_assert(kSide * kSide * kInputs == kFrames * kBins);

}  // namespace

VoiceEncoder::VoiceEncoder(nn::Layers& layers, int64_t voices) {
  for (int layer = 0; layer < kHiddenLayers; ++layer) {
    const std::string name = fmt::format("voice_encoder.hidden.{}", layer);
    const nn::Parameter& filter =
        layers.convolution(name + ".conv", layer == 0 ? kInputs : kWidth, kWidth, 1);
    hidden_.emplace_back(&filter, &layers.norm(name + ".norm", kWidth));
  }
  output_ = &layers.convolution("voice_encoder.output", kWidth, kEmbeddingSize, 1);
  if (voices == 0) return;
  head_ = &layers.parameters.add(
      {.name = kHeadName, .sizes = {voices, kEmbeddingSize}, .spread = 1 / std::sqrt(kEmbeddingSize)});
}

VoiceEncoder::Pass VoiceEncoder::embed(nn::Backend& backend, nn::Tape::Mode mode,
                                       const at::Tensor& cues) const {
  Pass pass{{backend, mode}};
  nn::Variable x = pass.tape.input(cues.transpose(1, 2).reshape({-1, kSide, kSide, kInputs}));
  for (const auto& [filter, norm] : hidden_) {
    // The norms' weights go on learning while their statistics are frozen.
    if (mode == nn::Tape::Mode::kFrozen) norm->use_running_statistics();
    x = pass.tape.convolve(x, *filter, {.norm = norm});
  }
  pass.outputs = pass.tape.convolve(x, *output_);
  const at::Tensor mean = pass.outputs->value.data.to(backend.parameter_options()).mean({1, 2});
  pass.inverse_rms = mean.square().mean(1, true).rsqrt();
  pass.embeddings = mean.mul(pass.inverse_rms);
  return pass;
}

at::Tensor VoiceEncoder::backward(Pass& pass, const at::Tensor& voices, double naming_weight,
                                  const at::Tensor& gradient) const {
  const at::Tensor& embeddings = pass.embeddings;
  const at::Tensor log_probabilities = embeddings.mm(head_->value.t()).log_softmax(1);
  // The scores' gradient is their probabilities, minus 1 at the right voice.
  const at::Tensor of_scores = log_probabilities.exp()
                                   .scatter_(1, voices.unsqueeze(1), -1, "add")
                                   .mul_(naming_weight / static_cast<double>(voices.size(0)));
  at::Tensor of_head = head_->gradient;
  at::mm_out(of_head, of_scores.t(), embeddings);
  const at::Tensor of_embeddings = of_scores.mm(head_->value);
  if (gradient.defined()) of_embeddings.add_(gradient);

  // Scaling to unit RMS removes the part of the gradient that lies along the embedding.
  const at::Tensor along = of_embeddings.mul(embeddings).mean(1, true);
  const at::Tensor of_mean = of_embeddings.addcmul(embeddings, along, -1).mul_(pass.inverse_rms);
  pass.tape.backward(
      pass.outputs,
      of_mean.div(kSide * kSide).view({-1, 1, 1, kEmbeddingSize}).expand({-1, kSide, kSide, -1}));
  return log_probabilities.gather(1, voices.unsqueeze(1)).mean().neg_();
}

}  // namespace cocktail::models
