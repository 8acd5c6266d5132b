#include "store/dataset.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/errors.hpp"

namespace cocktail::store {
namespace {

/// The attribute that lists the arrays of a saved Dataset.
constexpr const char* kLabels = "labels";

std::string path_of(const std::string& group, const std::string& name) { return group + "/" + name; }

/// Reads values of the type that has this index in Values.
template <size_t kType = 0>
Values read_values(const Reader& file, const std::string& name, size_t type) {
  if constexpr (kType + 1 < std::variant_size_v<Values>) {
    if (type > kType) return read_values<kType + 1>(file, name, type);
  }
  return file.array<typename std::variant_alternative_t<kType, Values>::value_type>(name);
}

}  // namespace

size_t cells_of(const Dimensions& dimensions) {
  return std::transform_reduce(dimensions.begin(), dimensions.end(), size_t{1}, std::multiplies(),
                               std::mem_fn(&Dimension::size));
}

Indices run_of(size_t first, size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

std::vector<size_t> places_of(const std::vector<Indices>& indices, const Dimensions& dimensions) {
  std::vector<size_t> places = {0};
  for (size_t i = 0; i < dimensions.size(); ++i) {
    std::vector<size_t> inner;
    inner.reserve(places.size() * indices[i].size());
    for (const size_t place : places) {
      for (const size_t index : indices[i]) inner.push_back(place * dimensions[i].size + index);
    }
    places = std::move(inner);
  }
  return places;
}

Dataset& Dataset::index_scale(const std::string& name, size_t count, int64_t first) {
  std::vector<int64_t> labels(count);
  std::iota(labels.begin(), labels.end(), first);
  return scale(name, labels);
}

Dataset& Dataset::put(const std::string& name, Array array) {
  ensure(cells_of(array.dimensions) == size_of(array.values), name + " does not fill its dimensions");
  arrays[name] = std::move(array);
  return *this;
}

std::vector<double> Dataset::select(const std::string& name,
                                    const std::map<std::string, size_t>& indices) const {
  const Array& array = arrays.at(name);
  std::vector<Indices> chosen;
  for (const auto& [dimension, size] : array.dimensions)
    chosen.push_back(indices.contains(dimension) ? Indices{indices.at(dimension)} : run_of(0, size));
  const std::vector<size_t> places = places_of(chosen, array.dimensions);
  std::vector<double> selected;
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        if constexpr (std::is_arithmetic_v<T>) {
          for (const size_t place : places) selected.push_back(static_cast<double>(values.at(place)));
        }
      },
      array.values);
  return selected;
}

double Dataset::mean(const std::string& name, const std::map<std::string, size_t>& indices) const {
  std::vector<double> values = select(name, indices);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values.empty()
             ? NAN
             : std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void Dataset::save(Writer& file, const std::string& group) const {
  nlohmann::json labels = nlohmann::json::object();
  for (const auto& [name, array] : arrays) {
    std::vector<std::string> names;
    std::vector<size_t> shape;
    for (const auto& [dimension, size] : array.dimensions) names.push_back(dimension), shape.push_back(size);
    std::visit([&](const auto& values) { file.array(path_of(group, name), values, shape); }, array.values);
    labels[name] = {{"type", array.values.index()},
                    {"dimensions", names},
                    {"shape", shape},
                    {"units", array.units},
                    {"role", array.role}};
  }
  file.attribute(group, kLabels, labels.dump());
}

Dataset Dataset::load(const Reader& file, const std::string& group) {
  Dataset dataset;
  const auto labels = nlohmann::json::parse(file.attribute<std::string>(group, kLabels));
  for (const auto& [name, label] : labels.items()) {
    Array array{read_values(file, path_of(group, name), label["type"]), {}, label["units"], label["role"]};
    for (size_t i = 0; i < label["shape"].size(); ++i)
      array.dimensions.push_back({label["dimensions"][i], label["shape"][i]});
    dataset.put(name, std::move(array));
  }
  return dataset;
}

void Dataset::publish(Writer& file, const std::string& group) const {
  for (const auto& [name, array] : arrays) {
    const std::string path = path_of(group, name);
    const auto shape = array.dimensions | std::views::transform(&Dimension::size);
    const bool is_attribute = array.role == Array::Role::kAttribute;
    std::visit(
        [&]<class T>(const std::vector<T>& values) {
          if constexpr (!std::is_same_v<T, uint8_t> && !std::is_same_v<T, float>) {
            if (is_attribute && array.dimensions.empty()) return file.attribute(group, name, values[0]);
          }
          file.write<T>(path, values, {shape.begin(), shape.end()});
          if (array.role == Array::Role::kScale) file.make_scale(path);
          if (!array.units.empty()) file.attribute(path, "units", array.units);
          // An attribute that differs from point to point of a sweep can only be stored as an array.
          if (is_attribute) file.attribute(path, "is_attribute", int64_t{1});
        },
        array.values);
  }
  for (const auto& [name, array] : arrays) {
    for (unsigned axis = 0; axis < array.dimensions.size() && array.role != Array::Role::kScale; ++axis)
      file.attach_scale(path_of(group, name), axis, path_of(group, array.dimensions[axis].name));
  }
}

}  // namespace cocktail::store
