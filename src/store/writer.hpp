#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <vector>

namespace cocktail::store {

/// Writes an HDF5 file that appears, whole, at commit(). Values are row-major, and are uint8_t, int64_t,
/// float, double or std::string. Names are paths, whose groups are made as needed.
class Writer {
 public:
  explicit Writer(const std::filesystem::path& path);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  /// A bare array, for other tasks to read. Without a shape it has one dimension.
  template <std::ranges::contiguous_range Values>
  void array(const std::string& name, const Values& values, const std::vector<size_t>& shape = {}) {
    write<std::ranges::range_value_t<Values>>(name, values,
                                              shape.empty() ? std::vector{std::size(values)} : shape);
  }
  /// The same, but with an empty shape it is a scalar.
  template <class T>
  void write(const std::string& name, std::span<const T> values, const std::vector<size_t>& shape);

  /// A float array that is too large to hold at once, to be filled by fill().
  void reserve(const std::string& name, const std::vector<size_t>& shape);
  /// Writes the part of a reserved array whose first index is `index`.
  void fill(const std::string& name, size_t index, std::span<const float> values);

  /// The same for an array that is filled along its last dimension. It is stored in chunks that are so long.
  void reserve_series(const std::string& name, const std::vector<size_t>& shape, size_t chunk_length);
  /// Writes a stretch of it, from `start` on along the last dimension.
  void fill_series(const std::string& name, size_t start, std::span<const float> values);

  /// Makes an array the labels of a dimension with its name.
  void make_scale(const std::string& name);
  /// Labels one of an array's dimensions with such a scale.
  void attach_scale(const std::string& name, unsigned axis, const std::string& scale);

  /// Sets an int64_t, double or std::string attribute of a dataset or group ("/" is the root).
  template <class T>
  void attribute(const std::string& object, const std::string& name, const T& value);

  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cocktail::store
