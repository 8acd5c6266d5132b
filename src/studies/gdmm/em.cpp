#include "studies/gdmm/em.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "studies/gdmm/columns.hpp"

namespace cocktail::gdmm {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int kStarts = 5;
constexpr int kMaxSteps = 500;
constexpr double kTolerance = 1e-7;
constexpr double kRidge = 1e-6;
/// Keeps Q from zero, which no β could smooth.
constexpr double kPseudoCount = 1;

Index product_term(Index features, Index a, Index b) { return kClasses + features + a * (a + 1) / 2 + b; }
Index term_count(Index features) { return product_term(features, features, 0); }

/// The factors of a row's terms in ln[π Q_c N(v; μ, Σ)].
void write_factors(const Component& component, Eigen::Ref<VectorXd> factors) {
  const Index features = component.mean.size();
  const Density density(component.covariance);
  const VectorXd linear = density.precision * component.mean;
  factors.head(kClasses) = (component.weight * component.classes.array()).log() + density.log_peak -
                           linear.dot(component.mean) / 2;
  factors.segment(kClasses, features) = linear;
  for (Index a = 0; a < features; ++a) {
    for (Index b = 0; b <= a; ++b) {
      factors[product_term(features, a, b)] = -density.precision(a, b) * (a == b ? 0.5 : 1);
    }
  }
}

/// The component whose responsibilities give these sums of the rows' terms.
Component estimate(const VectorXd& sums, Index rows, Index features) {
  const double count = std::max(sums.head(kClasses).sum(), 1e-100);  // A component may lose every row.
  Component component{
      .weight = count / rows,
      .classes = (sums.head(kClasses).array() + kPseudoCount) / (count + kClasses * kPseudoCount),
      .mean = sums.segment(kClasses, features) / count,
      .covariance = MatrixXd(features, features)};
  for (Index a = 0; a < features; ++a) {
    for (Index b = 0; b <= a; ++b) {
      component.covariance(a, b) = component.covariance(b, a) =
          sums[product_term(features, a, b)] / count - component.mean[a] * component.mean[b];
    }
    component.covariance(a, a) += kRidge;
  }
  return component;
}

}  // namespace

Em::Em(const MatrixXd& rows) : rows_(rows), terms_(rows.rows() * term_count(rows.cols())) {
  auto terms = MatrixXd::Map(terms_.data(), rows.rows(), term_count(rows.cols()));
  for (Index row = 0; row < rows.rows(); ++row) terms(row, class_of(row)) = 1;
  terms.middleCols(kClasses, rows.cols()) = rows;
  for (Index a = 0; a < rows.cols(); ++a) {
    for (Index b = 0; b <= a; ++b) {
      terms.col(product_term(rows.cols(), a, b)) = rows.col(a).cwiseProduct(rows.col(b));
    }
  }
}

double Em::step(Mixture& mixture) const {
  const Index rows = rows_.rows(), terms = term_count(rows_.cols());
  MatrixXd factors(terms, kComponents);
  for (int k = 0; k < kComponents; ++k) write_factors(mixture[k], factors.col(k));
  hwy::AlignedVector<double> responsibilities(rows * kComponents);
  multiply(terms_.data(), rows, terms, factors.data(), responsibilities.data());
  const std::vector<double> log_likelihoods = softmax_rows(responsibilities.data(), rows, kComponents);

  MatrixXd sums(terms, kComponents);
  multiply_transposed(terms_.data(), rows, terms, responsibilities.data(), sums.data());
  for (int k = 0; k < kComponents; ++k) mixture[k] = estimate(sums.col(k), rows, rows_.cols());
  return std::reduce(log_likelihoods.begin(), log_likelihoods.end()) / rows;
}

Mixture Em::start(RandomKey key) const {
  Random random(key);
  const VectorXd variances = (rows_.rowwise() - rows_.colwise().mean()).array().square().colwise().mean();
  Mixture mixture;
  for (int k = 0; k < kComponents; ++k) {
    const int label = k % kClasses;
    mixture[k] = {.weight = 1.0 / kComponents,
                  .classes = Eigen::Vector2d::Constant(0.1),
                  .mean = rows_.row(random_row_of(label, rows_.rows(), random)),
                  .covariance = variances.asDiagonal()};
    mixture[k].classes[label] = 0.9;
  }
  return mixture;
}

Mixture Em::fit(RandomKey key) const {
  constexpr double kNone = -std::numeric_limits<double>::infinity();
  Mixture best;
  double best_log_likelihood = kNone;
  for (int attempt = 0; attempt < kStarts; ++attempt) {
    Mixture mixture = start(key.child("start", attempt));
    double log_likelihood = kNone;
    for (int steps = 0; steps < kMaxSteps; ++steps) {
      const double before = std::exchange(log_likelihood, step(mixture));
      if (std::abs(log_likelihood - before) < kTolerance) break;
    }
    if (log_likelihood > best_log_likelihood) {
      best = mixture;
      best_log_likelihood = log_likelihood;
    }
  }
  return best;
}

}  // namespace cocktail::gdmm
