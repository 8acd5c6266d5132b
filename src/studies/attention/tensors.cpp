#include "studies/attention/tensors.hpp"

#include <ATen/ops/from_blob.h>

#include "models/front_end.hpp"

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

void label_tensor(store::Dataset& results, const std::string& name, const at::Tensor& tensor,
                  const std::vector<std::string>& dimensions, const std::string& units) {
  at::Tensor values = tensor.to(at::kCPU, at::kFloat).contiguous();
  while (values.dim() < std::ssize(dimensions)) values = values.unsqueeze(0);
  store::Dimensions sizes;
  for (const int64_t size : values.sizes())
    sizes.push_back({dimensions.at(sizes.size()), static_cast<size_t>(size)});
  results.array(name, std::span(values.data_ptr<float>(), values.numel()), sizes, units);
}

store::Dataset& label_front_end(store::Dataset& results) {
  // (first + i) × numerator / denominator for each i.
  const auto evenly = [](size_t count, size_t first, double numerator, double denominator) {
    std::vector<double> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<double>(first + i) * numerator / denominator;
    return values;
  };
  using models::kRateHz, models::kStft;
  return results
      .scale("frequency", evenly(models::kBins, kStft.first_bin, kRateHz, kStft.window_samples), "Hz")
      .scale("time", evenly(models::kFrames, 0, kStft.hop_samples, kRateHz), "s")
      .scale("sample", evenly(models::kClipSamples, 0, 1, kRateHz), "s");
}

at::Tensor standardise(const at::Tensor& tensor, int64_t dimensions) {
  const at::Tensor cells = tensor.flatten(-dimensions).to(at::kDouble);
  const at::Tensor centred = cells.sub(cells.mean(-1, true));
  return centred.div_(centred.square().sum(-1, true).sqrt_());
}

at::Tensor correlate(const at::Tensor& first, const at::Tensor& second, int64_t dimensions) {
  return standardise(first, dimensions).mul(standardise(second, dimensions)).sum(-1);
}

at::Tensor si_sdr_db(const at::Tensor& estimate, const at::Tensor& reference) {
  const at::Tensor target =
      reference.mul(estimate.mul(reference).sum(-1, true).div(reference.square().sum(-1, true)));
  return target.square().sum(-1).div(estimate.sub(target).square().sum(-1)).log10().mul(10);
}

}  // namespace cocktail::attention
