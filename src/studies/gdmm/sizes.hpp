#pragma once

#include <cstddef>

#include "core/random.hpp"

namespace cocktail::gdmm {

constexpr int kComponents = 4;
constexpr int kClasses = 2;
/// Strong attention, then weak. They share a model and most of the work, so they are computed together.
constexpr int kAttentions = 2;

/// The classes take turns in every table of rows, so rows carry no labels.
constexpr int class_of(std::ptrdiff_t row) { return static_cast<int>(row % kClasses); }

inline size_t random_row_of(int label, size_t rows, Random& random) {
  return label + kClasses * random.below((rows - label + kClasses - 1) / kClasses);
}

}  // namespace cocktail::gdmm
