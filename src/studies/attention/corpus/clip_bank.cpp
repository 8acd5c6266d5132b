#include "studies/attention/corpus/clip_bank.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

#include "studies/attention/tensors.hpp"

namespace cocktail::attention {

ClipBank::ClipBank(std::vector<at::Tensor> talkers, at::Device device)
    : talkers_(std::move(talkers)), device_(device) {
  std::vector<int64_t> sizes = talkers_[0].sizes().vec();
  sizes[0] = 0;
  for (const at::Tensor& clips : talkers_) {
    firsts_.push_back(sizes[0]);
    sizes[0] += clips.size(0);
  }
  if (device.is_cpu()) return;
  on_gpu_ = at::empty(sizes, talkers_[0].options().device(device));
  for (size_t talker = 0; talker < talkers_.size(); ++talker)
    on_gpu_.narrow(0, firsts_[talker], talkers_[talker].size(0)).copy_(talkers_[talker]);
}

at::Tensor ClipBank::places_of(const speech::MixtureTable& table) const {
  std::vector<int64_t> places;
  places.reserve(table.clips.size());
  for (const auto& [talker, clip] : table.clips) places.push_back(firsts_[talker] + clip);
  return at::tensor(places, at::kLong)
      .view({static_cast<int64_t>(table.size()), static_cast<int64_t>(table.sources)})
      .to(device_);
}

at::Tensor ClipBank::operator[](const at::Tensor& places) const {
  if (on_gpu_.defined()) return on_gpu_.index_select(0, places);
  std::vector<at::Tensor> clips;
  const auto each = places.accessor<int64_t, 1>();
  for (int64_t i = 0; i < each.size(0); ++i) {
    const size_t talker = std::ranges::upper_bound(firsts_, each[i]) - firsts_.begin() - 1;
    clips.push_back(talkers_[talker][each[i] - firsts_[talker]]);
  }
  return at::stack(clips);
}

std::vector<at::Tensor> corpus_arrays(const engine::TaskContext& task, const std::string& name) {
  std::vector<at::Tensor> arrays(task.input_count("corpus"));
  for (size_t talker = 0; talker < arrays.size(); ++talker)
    arrays[talker] = map_tensor(task.input("corpus", talker), name);
  return arrays;
}

}  // namespace cocktail::attention
