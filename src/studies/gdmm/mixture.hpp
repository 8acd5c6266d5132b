#pragma once

#include <Eigen/Core>
#include <array>

#include "studies/gdmm/sizes.hpp"

namespace cocktail::gdmm {

struct Component {
  /// π_k.
  double weight = 0;
  /// Q_kc = p(c | k).
  Eigen::Vector2d classes;
  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;
};

/// The Gaussian-discrete mixture p(c, v) = Σ_k π_k Q_kc N(v; μ_k, Σ_k).
using Mixture = std::array<Component, kComponents>;

/// A normal density, as ln N(v) = log_peak − (v − μ)ᵀ precision (v − μ) / 2.
struct Density {
  explicit Density(const Eigen::MatrixXd& covariance);

  Eigen::MatrixXd precision;
  double log_peak;
};

}  // namespace cocktail::gdmm
