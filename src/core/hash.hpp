#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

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
    const std::string text = fmt::format("{}", value);
    text_ += fmt::format("{}={}:{};", name, text.size(), text);
    return *this;
  }

  std::string hash() const { return hash_bytes(text_); }

 private:
  std::string text_;
};

}  // namespace cocktail
