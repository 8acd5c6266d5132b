#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace cocktail::store {

/// Reads what Writer wrote. Copies share one open file.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);

  bool has(const std::string& name) const;
  std::vector<size_t> shape(const std::string& name) const;

  /// All values, row-major.
  template <class T>
  std::vector<T> array(const std::string& name) const;

  /// A float array mapped read-only, so that all ranks on a node share one copy and load only what they use.
  /// The mapping lasts as long as the pointer.
  std::shared_ptr<const float> map(const std::string& name) const;

  template <class T>
  T attribute(const std::string& object, const std::string& name) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Whether the file exists and is as long as its HDF5 header says.
bool is_whole(const std::filesystem::path& path);

std::string hdf5_version();

}  // namespace cocktail::store
