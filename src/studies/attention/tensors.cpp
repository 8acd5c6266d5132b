#include "studies/attention/tensors.hpp"

#include <ATen/ops/from_blob.h>
#include <ATen/ops/tensor.h>

#include "nn/weights_file.hpp"

namespace cocktail::attention {

at::Tensor map_tensor(const store::Reader& file, const std::string& name) {
  const std::vector<size_t> shape = file.shape(name);
  const std::shared_ptr<const float> values = file.map(name);
  return at::from_blob(
      const_cast<float*>(values.get()), std::vector<int64_t>(shape.begin(), shape.end()), [values](void*) {},
      at::kFloat);
}

void write_tensor(store::Writer& file, const std::string& name, const at::Tensor& tensor) {
  const at::Tensor values = tensor.to(at::kCPU, at::kFloat).contiguous();
  file.array(name, std::span(values.data_ptr<float>(), values.numel()),
             {values.sizes().begin(), values.sizes().end()});
}

nn::StateDict read_weights(const store::Reader& file) {
  return nn::load_weights(file.array<uint8_t>("weights"));
}

void write_weights(store::Writer& file, const nn::StateDict& state) {
  for (const auto& [name, tensor] : state) {
    if (!std::isfinite(tensor.sum().item<double>()))
      throw std::runtime_error(name + " is not finite; lower the learning rate");
  }
  file.array("weights", nn::save_weights(state));
}

Stfts corpus_stfts(const engine::TaskContext& task, const at::TensorOptions& options) {
  return {map_tensor(task.input(0), "stft").to(options), map_tensor(task.input(1), "stft").to(options)};
}

Stfts trial_stfts(const engine::TaskContext& task, std::span<const ClipPair> trials,
                  const at::TensorOptions& options) {
  Stfts stfts = corpus_stfts(task, at::kFloat);
  for (size_t talker = 0; talker < 2; ++talker) {
    std::vector<int64_t> clips;
    for (const ClipPair& trial : trials) clips.push_back(trial[talker]);
    stfts[talker] = stfts[talker].index_select(0, at::tensor(clips, at::kLong)).to(options);
  }
  return stfts;
}

at::Tensor spectrogram_of(const at::Tensor& stft) {
  const at::Tensor squares = stft.mul(stft);
  return squares.select(-1, 0).add(squares.select(-1, 1)).mul_(4).clamp_min_(1).log10_();
}

}  // namespace cocktail::attention
