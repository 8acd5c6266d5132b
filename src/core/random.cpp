#include "core/random.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/hash.hpp"

namespace cocktail {

RandomKey RandomKey::child(std::string_view name, uint64_t index) const {
  const std::string_view index_bytes(reinterpret_cast<const char*>(&index), sizeof index);
  return RandomKey(hash_to_integer(index_bytes, hash_to_integer(name, value_)));
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::vector<int64_t> shuffled_indices(size_t count, RandomKey key) {
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  Random(key).shuffle(std::span(order));
  return order;
}

}  // namespace cocktail
