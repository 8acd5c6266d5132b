#include "studies/gdmm/mixture.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

#include "core/errors.hpp"

namespace cocktail::gdmm {

Density::Density(const Eigen::MatrixXd& covariance) {
  const Eigen::LLT<Eigen::MatrixXd> cholesky(covariance);
  ensure(cholesky.info() == Eigen::Success, "a covariance is not positive definite");
  const Eigen::Index size = covariance.rows();
  precision = cholesky.solve(Eigen::MatrixXd::Identity(size, size));
  log_peak = -size * std::log(2 * std::numbers::pi) / 2 - cholesky.matrixLLT().diagonal().array().log().sum();
}

}  // namespace cocktail::gdmm
