#include "studies/attention/result_group.hpp"

#include <ATen/ops/full.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/front_end.hpp"

namespace cocktail::attention {
namespace {

/// (first + i) × numerator / denominator for each i.
std::vector<double> evenly(size_t count, size_t first, double numerator, double denominator) {
  std::vector<double> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<double>(first + i) * numerator / denominator;
  return values;
}

}  // namespace

at::Tensor ResultGroup::Array::get(const Place& place) const {
  at::Tensor part = values;
  for (int64_t i = values.dim(); i-- > 0;) {
    const auto index = place.find(dimensions[i]);
    if (index == place.end()) continue;
    part = index->first == "trial" ? part.slice(i, index->second) : part.select(i, index->second);
  }
  return part;
}

void ResultGroup::Array::put(const Place& place, const at::Tensor& part) const {
  at::Tensor target = get(place);
  for (int64_t i = 0; i < part.dim(); ++i) target = target.narrow(i, 0, part.size(i));
  target.copy_(part);
}

ResultGroup::ResultGroup(std::string path, const std::vector<Plan>& plans, store::Writer& results)
    : path_(std::move(path)), results_(results) {
  scale("source", kTalkerNames);
  scale("attended", kTalkerNames);
  index_scale("trial", trial_count(plans));
  scale("frequency",
        evenly(models::kBins, models::kStft.first_bin, models::kRateHz, models::kStft.window_samples), "Hz");
  scale("time", evenly(models::kFrames, 0, models::kStft.hop_samples, models::kRateHz), "s");
  scale("sample", evenly(models::kClipSamples, 0, 1, models::kRateHz), "s");

  const Settings& settings = plans[0].settings;
  if (settings.unattended.size() > 1) scale("unattended", kUnattendedNames);
  std::vector<double> ratios;
  for (const TargetToMasker& ratio : settings.ratios_db) {
    if (ratio) ratios.push_back(*ratio);
  }
  if (!ratios.empty()) scale("tmr_db", ratios, "dB");
  std::vector<std::string> pairs(plans.size());
  std::ranges::transform(plans, pairs.begin(), [](const Plan& plan) { return plan.settings.pair; });
  if (!settings.pair.empty()) scale("pair", pairs);
}

void ResultGroup::index_scale(const std::string& name, int64_t count, int64_t first) {
  std::vector<int64_t> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  scale(name, indices);
}

const ResultGroup::Array& ResultGroup::array(const std::string& name,
                                             const std::vector<std::string>& dimensions,
                                             const std::string& units, at::ScalarType type) {
  if (const auto made = std::ranges::find(arrays_, name, &Array::name); made != arrays_.end()) return *made;
  std::vector<int64_t> sizes(dimensions.size());
  std::ranges::transform(dimensions, sizes.begin(), [&](const std::string& dimension) {
    return sizes_.contains(dimension) ? sizes_.at(dimension) : 1;
  });
  return arrays_.emplace_back(Array{name, dimensions, units, at::full(sizes, NAN, type)});
}

std::vector<std::string> ResultGroup::stored(std::vector<std::string> dimensions) const {
  std::erase_if(dimensions, [&](const std::string& dimension) { return !sizes_.contains(dimension); });
  return dimensions;
}

void ResultGroup::write() {
  for (const Array& array : arrays_) {
    const auto write_all = [&](const auto* values) {
      results_.labelled(path_ + array.name, std::span(values, array.values.numel()), stored(array.dimensions),
                        array.units);
    };
    array.values.scalar_type() == at::kFloat ? write_all(array.values.data_ptr<float>())
                                             : write_all(array.values.data_ptr<double>());
  }
}

int64_t trial_count(const std::vector<Plan>& plans) {
  return std::ranges::max_element(plans, {}, [](const Plan& plan) { return plan.split.test; })->split.test;
}

at::Tensor ami_of(const at::Tensor& correlation, int64_t dimension) {
  const auto r = [&](int64_t attended, int64_t source) {
    return correlation.select(dimension, attended).select(dimension, source);
  };
  return r(0, 0).sub(r(1, 0)).add(r(1, 1).sub(r(0, 1)));
}

}  // namespace cocktail::attention
