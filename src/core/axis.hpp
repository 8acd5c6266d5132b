#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace cocktail {

/// Values of any type that results.h5 holds.
using Values = std::variant<std::vector<uint8_t>, std::vector<int64_t>, std::vector<float>,
                            std::vector<double>, std::vector<std::string>>;

size_t size_of(const Values& values);

/// A setting that a sweep gives several values.
struct Axis {
  /// Its dimension in the results, such as "learning_rate".
  std::string name;
  /// "attention.training.learning_rate".
  std::string key;
  Values labels;

  size_t size() const { return size_of(labels); }
  /// "learning_rate=0.001".
  std::string setting(size_t index) const;
};

/// The points of a grid are numbered with the last axis changing fastest. This is a point's index on each
/// axis.
std::vector<size_t> indices_of(size_t point, std::span<const Axis> axes);

}  // namespace cocktail
