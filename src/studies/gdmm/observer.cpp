#include "studies/gdmm/observer.hpp"

#include <algorithm>
#include <cmath>

#include "studies/gdmm/columns.hpp"
#include "studies/gdmm/expected_entropy.hpp"

namespace cocktail::gdmm {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::ArrayXXf;
using Eigen::Index;
using Eigen::MatrixXd;

/// Lighter nodes add less than single precision can hold.
constexpr double kLightestNode = 1e-8;

ArrayXXd softmax(ArrayXXd log_weights) {
  softmax_rows(log_weights.data(), log_weights.rows(), log_weights.cols());
  return log_weights;
}

ArrayXd entropy(const ArrayXd& p) {
  constexpr double kTiny = std::numeric_limits<double>::min();  // Makes 0 ln 0 zero.
  return -p * p.max(kTiny).log() - (1 - p) * (1 - p).max(kTiny).log();
}

ArrayXXd choose(const ArrayXXd& gains, double gamma) {
  if (std::isfinite(gamma)) return softmax(gamma * gains);
  ArrayXXd choice = ArrayXXd::Zero(gains.rows(), gains.cols());
  for (Index row = 0; row < gains.rows(); ++row) {
    const auto options = gains.row(row);
    choice(row, std::max_element(options.begin(), options.end()) - options.begin()) = 1;
  }
  return choice;
}

}  // namespace

Observer::Observer(const Mixture& mixture, std::vector<int> gist, const Attentions& attentions, int nodes)
    : gist_(std::move(gist)), attentions_(attentions), nodes_(gauss_hermite(nodes)) {
  std::erase_if(nodes_, [](const Node& node) { return node.weight < kLightestNode; });
  for (int feature = 0; feature < mixture[0].mean.size(); ++feature) {
    if (std::ranges::find(gist_, feature) == gist_.end()) candidates_.push_back(feature);
  }
  for (int k = 0; k < kComponents; ++k) {
    components_.push_back(split(mixture[k]));
    const double odds = mixture[k].classes[1] / mixture[k].classes[0];
    for (int a = 0; a < kAttentions; ++a) first_class_(k, a) = 1 / (1 + std::pow(odds, attentions[a].beta));
  }
}

Observer::Split Observer::split(const Component& component) const {
  const Eigen::VectorXd gist_mean = component.mean(gist_);
  const Density density(component.covariance(gist_, gist_));
  const MatrixXd cross = component.covariance(gist_, candidates_);
  const MatrixXd slopes = density.precision * cross;
  const Eigen::VectorXd variances = component.covariance.diagonal()(candidates_);
  return {.log_weight = std::log(component.weight),
          .gist_mean = gist_mean,
          .gist_density = density,
          .intercepts = component.mean(candidates_) - slopes.transpose() * gist_mean,
          .slopes = slopes,
          .deviations = (variances - cross.cwiseProduct(slopes).colwise().sum().transpose()).cwiseSqrt()};
}

ArrayXXd Observer::log_weights(const MatrixXd& gist) const {
  ArrayXXd result(gist.rows(), kComponents);
  for (int k = 0; k < kComponents; ++k) {
    const Split& component = components_[k];
    const ArrayXXd offsets = gist.rowwise() - component.gist_mean.transpose();
    result.col(k) = component.log_weight + component.gist_density.log_peak;
    for (Index a = 0; a < gist.cols(); ++a) {
      for (Index b = 0; b < gist.cols(); ++b) {
        result.col(k) -= component.gist_density.precision(a, b) / 2 * offsets.col(a) * offsets.col(b);
      }
    }
  }
  return result;
}

ArrayXXd Observer::expected_values(const MatrixXd& gist, Index candidate) const {
  ArrayXXd result(gist.rows(), kComponents);
  for (int k = 0; k < kComponents; ++k) {
    result.col(k) = components_[k].intercepts[candidate];
    for (Index a = 0; a < gist.cols(); ++a) {
      result.col(k) += components_[k].slopes(a, candidate) * gist.col(a).array();
    }
  }
  return result;
}

Inference Observer::infer(const Eigen::Ref<const MatrixXd>& rows) const {
  const Index count = rows.rows(), candidates = std::ssize(candidates_);
  const MatrixXd gist = rows(Eigen::placeholders::all, gist_);
  ArrayXXd before = log_weights(gist);
  before.colwise() -= before.rowwise().maxCoeff().eval();  // Keeps far rows' precision in floats.
  Inference result{.responsibilities = softmax(before)};
  const ArrayXXf shares = result.responsibilities.cast<float>();
  Forecast forecast{.rows = static_cast<size_t>(count), .responsibilities = shares.data()};
  for (int a = 0; a < kAttentions; ++a) {
    Appraisal& appraisal = result.appraisals[a];
    appraisal.prior = result.responsibilities.matrix() * first_class_.col(a);
    appraisal.entropy = entropy(appraisal.prior);
    appraisal.gains.resize(count, candidates);
    appraisal.posterior.resize(count, candidates);
    std::ranges::copy(first_class_.col(a), forecast.first_class[a].begin());
  }

  for (Index j = 0; j < candidates; ++j) {
    const ArrayXXd means = expected_values(gist, j);
    ArrayXXd after(count, kComponents);
    ArrayXXf log_peaks(count, kComponents);
    for (int k = 0; k < kComponents; ++k) {
      const double deviation = components_[k].deviations[j];
      const auto offsets = rows.col(candidates_[j]).array() - means.col(k);
      after.col(k) = before.col(k) - std::log(deviation) - offsets.square() * (0.5 / (deviation * deviation));
      log_peaks.col(k) = (before.col(k) - std::log(deviation)).cast<float>();
      forecast.deviations[k] = deviation;
    }
    after = softmax(std::move(after));

    const ArrayXXf narrow_means = means.cast<float>();
    forecast.means = narrow_means.data();
    forecast.log_peaks = log_peaks.data();
    ArrayXXf remaining = ArrayXXf::Zero(count, kAttentions);
    add_expected_entropy(forecast, nodes_, remaining.data());
    for (int a = 0; a < kAttentions; ++a) {
      Appraisal& appraisal = result.appraisals[a];
      appraisal.gains.col(j) = appraisal.entropy - remaining.col(a).cast<double>();
      appraisal.posterior.col(j).matrix().noalias() = after.matrix() * first_class_.col(a);
    }
  }
  for (int a = 0; a < kAttentions; ++a) {
    result.appraisals[a].choice = choose(result.appraisals[a].gains, attentions_[a].gamma);
  }
  return result;
}

}  // namespace cocktail::gdmm
