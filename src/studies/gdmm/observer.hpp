#pragma once

#include <limits>
#include <vector>

#include "studies/gdmm/mixture.hpp"
#include "studies/gdmm/quadrature.hpp"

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

/// What one attention makes of some rows. Probabilities are of class 0; matrices are row × candidate.
struct Appraisal {
  /// p(c | x), and its entropy in nats.
  Eigen::ArrayXd prior;
  Eigen::ArrayXd entropy;
  /// G_j: the entropy that measuring candidate j is expected to remove.
  Eigen::ArrayXXd gains;
  /// P(j) ∝ exp(γ G_j).
  Eigen::ArrayXXd choice;
  /// p(c | x, z_j) at the row's own z_j.
  Eigen::ArrayXXd posterior;
};

struct Inference {
  /// r_k = p(k | x): row × component.
  Eigen::ArrayXXd responsibilities;
  std::array<Appraisal, kAttentions> appraisals;
};

/// Sees a row's gist x, chooses one other feature z_j to measure, and decides the class.
class Observer {
 public:
  /// The candidates are the features outside the gist, in order.
  Observer(const Mixture& mixture, std::vector<int> gist, const Attentions& attentions, int nodes);

  /// `rows` is row × feature. A few hundred at a time stay in the cache.
  Inference infer(const Eigen::Ref<const Eigen::MatrixXd>& rows) const;

 private:
  /// A component, as the density of the gist and the regression of each candidate on the gist.
  struct Split {
    double log_weight;
    Eigen::VectorXd gist_mean;
    Density gist_density;
    Eigen::VectorXd intercepts;
    /// Gist feature × candidate.
    Eigen::MatrixXd slopes;
    Eigen::VectorXd deviations;
  };

  Split split(const Component& component) const;
  /// ln[π_k N(x; μ_k, Σ_k)]: row × component.
  Eigen::ArrayXXd log_weights(const Eigen::MatrixXd& gist) const;
  /// m_kj: row × component.
  Eigen::ArrayXXd expected_values(const Eigen::MatrixXd& gist, Eigen::Index candidate) const;

  std::vector<int> gist_;
  std::vector<int> candidates_;
  Attentions attentions_;
  std::vector<Node> nodes_;
  std::vector<Split> components_;
  /// Smoothed Q̃_k0: component × attention.
  Eigen::Matrix<double, kComponents, kAttentions> first_class_;
};

}  // namespace cocktail::gdmm
