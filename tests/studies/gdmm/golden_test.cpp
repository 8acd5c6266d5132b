// The expected values were computed separately, the gains by adaptive quadrature of the joint density.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>

#include "studies/gdmm/em.hpp"
#include "studies/gdmm/observer.hpp"

namespace cocktail::gdmm {
namespace {

using Eigen::MatrixXd;
using Values = std::vector<double>;

/// Each covariance is variance · correlation^|a − b|.
Mixture example_mixture() {
  const auto component = [](double weight, double first_class, const Eigen::Vector4d& mean, double variance,
                            double correlation) {
    MatrixXd covariance(4, 4);
    for (int a = 0; a < 4; ++a) {
      for (int b = 0; b < 4; ++b) covariance(a, b) = variance * std::pow(correlation, std::abs(a - b));
    }
    return Component{weight, {first_class, 1 - first_class}, mean, covariance};
  };
  return {component(0.3, 0.95, {1, 2, 0, 0.5}, 1, 0.5), component(0.2, 0.8, {-1, -2, 0.5, 0}, 0.8, -0.5),
          component(0.15, 0.1, {2, -1, -0.5, 0}, 1.5, 0.2), component(0.35, 0.02, {-2, 1, 0, -0.5}, 1.2, 0)};
}

struct Case {
  Values gist;
  double beta;
  Values responsibilities;
  double prior;
  double entropy;
  Values gains;
  /// At γ = 0.33.
  double first_choice;
  /// Once feature 1 is seen to be 0.7.
  double posterior;
};

const std::vector<Case> kCases = {{{0, 0},
                                   1,
                                   {0.511412817098, 0.267251163059, 0.0663393464911, 0.154996673351},
                                   0.709376974807,
                                   0.602708587216,
                                   {0.0382202751889, 0.0458823318953},
                                   0.499367880658,
                                   0.665558187958},
                                  {{0, 0},
                                   0.2,
                                   {0.511412817098, 0.267251163059, 0.0663393464911, 0.154996673351},
                                   0.555696727391,
                                   0.686930034655,
                                   {0.00385582273568, 0.00474788329141},
                                   0.499926405005,
                                   0.544015953791},
                                  {{1.5, -0.5},
                                   1,
                                   {0.701309211006, 0.00282157150079, 0.29082870001, 0.00504051748349},
                                   0.697684688007,
                                   0.612813316121,
                                   {0.301456093497, 0.0204056294952},
                                   0.523170056704,
                                   0.720081254262},
                                  {{1.5, -0.5},
                                   0.2,
                                   {0.701309211006, 0.00282157150079, 0.29082870001, 0.00504051748349},
                                   0.568178123438,
                                   0.683821642731,
                                   {0.0218753923977, 0.00164995994079},
                                   0.501668591983,
                                   0.574368730122},
                                  {{-1.2, 1},
                                   1,
                                   {0.0211261724665, 0.568418408914, 0.00375675152467, 0.406698667095},
                                   0.483314239468,
                                   0.692590247952,
                                   {0.260622278356, 0.0200116776082},
                                   0.51983995208,
                                   0.059302541038},
                                  {{-1.2, 1},
                                   0.2,
                                   {0.0211261724665, 0.568418408914, 0.00375675152467, 0.406698667095},
                                   0.466394033483,
                                   0.6908867549,
                                   {0.0245196047609, 0.00198846987316},
                                   0.501858810065,
                                   0.328635569959},
                                  {{4, 2},
                                   1,
                                   {0.286044607913, 7.75430489317e-06, 0.713944415372, 3.22241016653e-06},
                                   0.343143086946,
                                   0.643098289908,
                                   {0.330355756694, 0.0545155297421},
                                   0.522741118216,
                                   0.100075684946},
                                  {{4, 2},
                                   0.2,
                                   {0.286044607913, 7.75430489317e-06, 0.713944415372, 3.22241016653e-06},
                                   0.46373926153,
                                   0.690515188312,
                                   {0.0244670874334, 0.00408341711685},
                                   0.50168164646,
                                   0.391895291532}};

template <class Dense>
void expect_near(const Dense& found, const Values& expected, double tolerance = 1e-9) {
  EXPECT_THAT(Values(found.data(), found.data() + found.size()),
              testing::Pointwise(testing::DoubleNear(tolerance), expected));
}

/// Runs each test with every instruction set that this processor has.
class GdmmGolden : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(GdmmGolden, Inference) {
  for (const auto& [nodes, tolerance] : {std::pair{32, 5e-4}, {64, 2e-5}}) {
    for (const Case& expected : kCases) {
      const Observer observer(example_mixture(), {0, 2},
                              {{{expected.beta, kStrong.gamma}, {expected.beta, 0.33}}}, nodes);
      const Inference found = observer.infer(MatrixXd{{expected.gist[0], 0.7, expected.gist[1], 0}});
      expect_near(found.responsibilities, expected.responsibilities);
      for (const Appraisal& appraisal : found.appraisals) {
        expect_near(appraisal.prior, {expected.prior});
        expect_near(appraisal.entropy, {expected.entropy});
        expect_near(appraisal.gains, expected.gains, tolerance);
        EXPECT_NEAR(appraisal.posterior(0, 0), expected.posterior, 1e-9);
      }
      expect_near(found.appraisals[0].choice,
                  expected.gains[0] > expected.gains[1] ? Values{1, 0} : Values{0, 1}, 0);
      expect_near(found.appraisals[1].choice, {expected.first_choice, 1 - expected.first_choice}, tolerance);
    }
  }
}

TEST_P(GdmmGolden, OneStepOfEm) {
  MatrixXd rows(40, 4);
  for (int n = 0; n < 40; ++n) {
    for (int d = 0; d < 4; ++d) rows(n, d) = 2 * std::sin(0.7 * (n + 1) * (d + 1) + d);
  }
  Mixture mixture = example_mixture();
  EXPECT_NEAR(Em(rows).step(mixture), -9.15904384359, 1e-9);

  const Values weights = {0.273329261414, 0.0943773373773, 0.320004491079, 0.312288910129};
  const Values first_class = {0.811405937641, 0.691956131148, 0.400347947192, 0.247358924652};
  const std::vector<Values> means = {{0.30975226125, 1.01475015228, -0.721456945272, -0.0629284519939},
                                     {-0.949037624654, -0.923152523278, 0.0884828175825, 0.186431185376},
                                     {1.44965820056, -1.0044863706, 0.194477940017, 0.0836298744244},
                                     {-1.01766866046, 0.353515629203, 0.257218497615, -0.0317419059951}};
  for (int k = 0; k < kComponents; ++k) {
    EXPECT_NEAR(mixture[k].weight, weights[k], 1e-9);
    expect_near(mixture[k].classes, {first_class[k], 1 - first_class[k]});
    expect_near(mixture[k].mean, means[k]);
  }
  expect_near(mixture[0].covariance,
              {1.13009559783, 0.532940881518, -0.724695294466, 0.114394070257, 0.532940881518, 0.955921594918,
               0.460092248357, -0.216707837314, -0.724695294466, 0.460092248357, 2.1327430637,
               -0.0170556012501, 0.114394070257, -0.216707837314, -0.0170556012501, 1.67676937571});
}

TEST_P(GdmmGolden, RoundingStaysFarBelowTheQuadratureError) {
  // Candidates that look the same in every component carry no information, at any number of nodes.
  Mixture mixture = example_mixture();
  for (Component& component : mixture) {
    component.mean[1] = component.mean[3] = 1;
    component.covariance.setIdentity();
  }
  const MatrixXd rows = 30 * MatrixXd::Random(1001, 4).array().cube();
  const Inference found = Observer(mixture, {0, 2}, {{kStrong, {10, 0.33}}}, 32).infer(rows);
  for (const Appraisal& appraisal : found.appraisals) EXPECT_TRUE((appraisal.gains.abs() < 3e-6).all());
  EXPECT_TRUE((found.appraisals[0].choice.col(0) == 1).all()) << "ties go to the first candidate";
}

INSTANTIATE_TEST_SUITE_P(, GdmmGolden, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace cocktail::gdmm
