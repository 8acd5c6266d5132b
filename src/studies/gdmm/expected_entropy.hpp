#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "studies/gdmm/quadrature.hpp"
#include "studies/gdmm/sizes.hpp"

namespace cocktail::gdmm {

/// What each row's gist x foretells of one candidate z: p(z | x) = Σ_k r_k N(z; m_k, s_k²).
struct Forecast {
  size_t rows;
  /// r_k, ln(r_k / s_k) (give or take a constant for each row) and m_k: rows × kComponents, column-major.
  const float* responsibilities;
  const float* log_peaks;
  const float* means;
  /// s_k.
  std::array<float, kComponents> deviations;
  /// p(class 0 | k) under each attention.
  std::array<std::array<float, kComponents>, kAttentions> first_class;
};

/// Adds ∫ p(z | x) H[p(c | x, z)] dz, in nats, to `entropies` (rows × kAttentions, column-major).
/// Nearly all of the study's work is here. Single precision costs under 3e-6, far below the error of
/// 32 nodes.
void add_expected_entropy(const Forecast& forecast, std::span<const Node> nodes, float* entropies);

}  // namespace cocktail::gdmm
