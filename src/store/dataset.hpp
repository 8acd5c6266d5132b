#pragma once

#include <map>
#include <ranges>

#include "core/axis.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"

namespace cocktail::store {

struct Dimension {
  std::string name;
  size_t size;

  bool operator==(const Dimension&) const = default;
};
using Dimensions = std::vector<Dimension>;

size_t cells_of(const Dimensions& dimensions);

/// Some indices along one dimension.
using Indices = std::vector<size_t>;
Indices run_of(size_t first, size_t count);
/// The row-major place of each combination of indices, given some for each dimension.
std::vector<size_t> places_of(const std::vector<Indices>& indices, const Dimensions& dimensions);

/// Row-major values over named dimensions.
struct Array {
  enum class Role : uint8_t { kData, kScale, kAttribute };

  Values values;
  Dimensions dimensions;
  std::string units;
  Role role = Role::kData;
};

/// Labelled arrays and attributes in memory, like an xarray Dataset. It is one group of results.h5, or a part
/// of one.
class Dataset {
 public:
  template <std::ranges::sized_range Range>
  Dataset& array(const std::string& name, const Range& values, Dimensions dimensions,
                 std::string units = "") {
    return put(name, {copy_of(values), std::move(dimensions), std::move(units)});
  }
  /// The labels of a dimension.
  template <std::ranges::sized_range Range>
  Dataset& scale(const std::string& name, const Range& labels, std::string units = "") {
    return put(name, {copy_of(labels), {{name, std::size(labels)}}, std::move(units), Array::Role::kScale});
  }
  /// A dimension labelled with whole numbers from `first` on.
  Dataset& index_scale(const std::string& name, size_t count, int64_t first = 0);
  /// An int64_t, double or std::string.
  template <class T>
  Dataset& attribute(const std::string& name, T value) {
    return put(name, {std::vector{std::move(value)}, {}, "", Array::Role::kAttribute});
  }
  Dataset& put(const std::string& name, Array array);

  bool has(const std::string& name) const { return arrays.contains(name); }
  template <class T>
  const std::vector<T>& values(const std::string& name) const {
    return std::get<std::vector<T>>(arrays.at(name).values);
  }
  /// The values of a numeric array at these indices, over all its other dimensions. An index along a
  /// dimension that the array lacks is ignored.
  std::vector<double> select(const std::string& name,
                             const std::map<std::string, size_t>& indices = {}) const;
  /// The mean of those that are not NaN, or NaN.
  double mean(const std::string& name, const std::map<std::string, size_t>& indices = {}) const;

  /// Keeps it in a task's file, as bare arrays in `group`. It may lack scales.
  void save(Writer& file, const std::string& group) const;
  static Dataset load(const Reader& file, const std::string& group);
  /// Writes it as a group that xarray opens. Every dimension must have its scale.
  void publish(Writer& file, const std::string& group) const;

  std::map<std::string, Array> arrays;

 private:
  template <class Range>
  static Values copy_of(const Range& values) {
    return std::vector<std::ranges::range_value_t<Range>>(std::begin(values), std::end(values));
  }
};

}  // namespace cocktail::store
