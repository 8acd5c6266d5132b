#include "studies/attention/tensors.hpp"

#include <ATen/ops/from_blob.h>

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

Stfts corpus_stfts(const engine::TaskContext& task, const at::TensorOptions& options) {
  return {map_tensor(task.input(0), "stft").to(options), map_tensor(task.input(1), "stft").to(options)};
}

at::Tensor standardise(const at::Tensor& tensor, int64_t dimensions) {
  const at::Tensor cells = tensor.flatten(-dimensions).to(at::kDouble);
  const at::Tensor centred = cells.sub(cells.mean(-1, true));
  return centred.div_(centred.square().sum(-1, true).sqrt_());
}

at::Tensor correlate(const at::Tensor& first, const at::Tensor& second, int64_t dimensions) {
  return standardise(first, dimensions).mul(standardise(second, dimensions)).sum(-1);
}

}  // namespace cocktail::attention
