#pragma once

#include <hwy/aligned_allocator.h>

#include "core/random.hpp"
#include "studies/gdmm/mixture.hpp"

namespace cocktail::gdmm {

/// Expectation–maximisation on complete, labelled rows (row × feature).
class Em {
 public:
  explicit Em(const Eigen::MatrixXd& rows);

  /// Improves the mixture once, and returns the mean log-likelihood that it had before.
  double step(Mixture& mixture) const;

  /// The best of five random starts, each run until it settles.
  Mixture fit(RandomKey key) const;

 private:
  Mixture start(RandomKey key) const;

  Eigen::MatrixXd rows_;
  /// For each row: its class (one-hot), its features v_a, and their products v_a v_b for b ≤ a. The log
  /// density is linear in these and the update needs only their weighted sums, so a step is two products.
  /// Column-major, and aligned for wider vectors than Eigen's.
  hwy::AlignedVector<double> terms_;
};

}  // namespace cocktail::gdmm
