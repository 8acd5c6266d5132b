#include "core/hash.hpp"

#include <xxhash.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "core/files.hpp"

namespace cocktail {
namespace {

std::string hexadecimal(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string hash_bytes(std::string_view bytes) {
  return hexadecimal(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string hash_file(const std::filesystem::path& path) {
  std::ifstream file = open_for_reading(path);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::vector<char> buffer(1 << 18);
  while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    XXH3_128bits_update(state.get(), buffer.data(), file.gcount());
  }
  return hexadecimal(XXH3_128bits_digest(state.get()));
}

uint64_t hash_to_integer(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Fingerprint& Fingerprint::add(const Fingerprint& more) {
  entries_.insert(entries_.end(), more.entries_.begin(), more.entries_.end());
  return *this;
}

bool Fingerprint::has(std::string_view name) const {
  return std::ranges::any_of(entries_, [&](const auto& entry) { return entry.first == name; });
}

std::string Fingerprint::hash() const {
  std::string text;
  for (const auto& [name, value] : entries_) text += fmt::format("{}={}:{};", name, value.size(), value);
  return hash_bytes(text);
}

}  // namespace cocktail
