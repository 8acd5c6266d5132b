#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cocktail {

/// XXH3-128 of the bytes, as 32 hexadecimal digits.
std::string hash_bytes(std::string_view bytes);

/// The same of a file's contents. Throws UserError if it cannot be read.
std::string hash_file(const std::filesystem::path& path);

uint64_t hash_to_integer(std::string_view bytes, uint64_t seed);

template <class T>
std::string hash_values(std::span<const T> values) {
  return hash_bytes({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

/// The settings that a result depends on, spelled one way however the user typed them.
class Fingerprint {
 public:
  /// Takes anything that fmt prints; ranges need <fmt/ranges.h>.
  template <class T>
  Fingerprint& add(std::string_view name, const T& value) {
    entries_.emplace_back(name, fmt::format("{}", value));
    return *this;
  }
  Fingerprint& add(const Fingerprint& more);

  bool has(std::string_view name) const;
  /// Names and values, in the order added.
  const std::vector<std::pair<std::string, std::string>>& entries() const { return entries_; }
  std::string hash() const;

 private:
  std::vector<std::pair<std::string, std::string>> entries_;
};

}  // namespace cocktail
