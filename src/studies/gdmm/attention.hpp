#pragma once

#include <array>
#include <limits>

#include "studies/gdmm/sizes.hpp"

namespace cocktail::gdmm {

struct Attention {
  /// Below 1, blurs what each component says of the class: Q̃_kc ∝ Q_kc^β.
  double beta;
  /// How strictly the best candidate is chosen: 0 is at random, and infinity is always.
  double gamma;
};

using Attentions = std::array<Attention, kAttentions>;

/// The paper's directed attention.
constexpr Attention kStrong{1, std::numeric_limits<double>::infinity()};

}  // namespace cocktail::gdmm
