#include "studies/gdmm/tasks.hpp"

#include "engine/context.hpp"
#include "studies/gdmm/em.hpp"
#include "studies/gdmm/observer.hpp"

namespace cocktail::gdmm {
namespace {

using Eigen::Index;

constexpr Index kRowsAtOnce = 256;
/// A component's weight, class probabilities, mean and covariance, in that order.
constexpr size_t kParameters = 1 + kClasses + kFeatures + kFeatures * kFeatures;

void append(const Mixture& mixture, std::vector<double>& parameters) {
  for (const Component& component : mixture) {
    parameters.push_back(component.weight);
    parameters.insert(parameters.end(), component.classes.data(), component.classes.data() + kClasses);
    parameters.insert(parameters.end(), component.mean.data(), component.mean.data() + kFeatures);
    parameters.insert(parameters.end(), component.covariance.data(),
                      component.covariance.data() + component.covariance.size());
  }
}

Mixture unpack(const double* parameters) {
  Mixture mixture;
  for (Component& component : mixture) {
    component = {parameters[0], Eigen::Vector2d::Map(parameters + 1),
                 Eigen::VectorXd::Map(parameters + 1 + kClasses, kFeatures),
                 Eigen::MatrixXd::Map(parameters + 1 + kClasses + kFeatures, kFeatures, kFeatures)};
    parameters += kParameters;
  }
  return mixture;
}

RandomKey repeat_key(const Block& block, int64_t index) {
  return block.key.child("repeat", block.first + index);
}

std::string label(const Block& block) {
  return fmt::format("repeats{}-{}", block.first, block.first + block.count - 1);
}

void run_fit(const Settings& settings, const Block& block, const Generator& generator,
             engine::TaskContext& context) {
  std::vector<double> parameters;
  std::vector<float> test_rows;
  for (int64_t i = 0; i < block.count; ++i) {
    context.progress(static_cast<double>(i) / block.count);
    const RandomKey key = repeat_key(block, i);
    const std::vector<float> training = draw_rows(generator, settings.training_rows, key.child("training"));
    const Em em(Eigen::MatrixXf::Map(training.data(), settings.training_rows, kFeatures).cast<double>());
    append(em.fit(key.child("em")), parameters);
    const std::vector<float> test = draw_rows(generator, settings.test_rows, key.child("test"));
    test_rows.insert(test_rows.end(), test.begin(), test.end());
  }
  const size_t count = block.count;
  context.output().array("parameters", parameters, {count, kComponents, kParameters});
  context.output().array("test_rows", test_rows, {count, kFeatures, static_cast<size_t>(settings.test_rows)});
}

/// Weights each candidate's outcome by the chance of choosing it, which is exact where sampling is noisy.
double expected_mistakes(const Appraisal& appraisal) {
  double mistakes = 0;
  for (Index j = 0; j < appraisal.choice.cols(); ++j) {
    for (Index row = 0; row < appraisal.choice.rows(); ++row) {
      const int decision = appraisal.posterior(row, j) < 0.5;
      mistakes += appraisal.choice(row, j) * (decision ^ class_of(row));
    }
  }
  return mistakes;
}

void run_score(const Settings& settings, const Block& block, const Curve& curve, double fraction,
               engine::TaskContext& context) {
  static_assert(kRowsAtOnce % kClasses == 0, "each batch must start at class 0");
  const store::Reader fits = context.input(0);
  const auto parameters = fits.array<double>("parameters");
  const auto test_rows = fits.map("test_rows");
  const Index rows = settings.test_rows;
  std::vector<double> error(block.count * kAttentions), signal_choice(error.size());
  for (int64_t i = 0; i < block.count; ++i) {
    context.progress(static_cast<double>(i) / block.count);
    const Observer observer(unpack(&parameters[i * kComponents * kParameters]), kGist, {kStrong, curve.weak},
                            settings.nodes);
    const std::span<const float> clean(test_rows.get() + i * rows * kFeatures, rows * kFeatures);
    const auto mixed = confound(clean, curve.mode, fraction, repeat_key(block, i).child("confounder"));
    const auto table = Eigen::MatrixXd::Map(mixed.data(), rows, kFeatures);
    for (Index first = 0; first < rows; first += kRowsAtOnce) {
      const Inference inference =
          observer.infer(table.middleRows(first, std::min(kRowsAtOnce, rows - first)));
      for (int a = 0; a < kAttentions; ++a) {
        error[i * kAttentions + a] += expected_mistakes(inference.appraisals[a]);
        signal_choice[i * kAttentions + a] += inference.appraisals[a].choice.col(0).sum();
      }
    }
  }
  for (double& sum : error) sum /= rows;
  for (double& sum : signal_choice) sum /= rows;
  context.output().array("error", error);
  context.output().array("signal_choice", signal_choice);
}

}  // namespace

engine::Task fit_task(const Settings& settings, const Block& block, double rotation_deg) {
  const Generator generator{rotation_deg, settings.noisy_copies};
  return {
      .name = fmt::format("gdmm/fit/rotation{}/{}", rotation_deg, label(block)),
      .kind = "gdmm-fit",
      .settings = Fingerprint()
                      .add("key", block.key.value())
                      .add("repeats", label(block))
                      .add("rotation_deg", rotation_deg)
                      .add("noisy_copies", settings.noisy_copies)
                      .add("training_rows", settings.training_rows)
                      .add("test_rows", settings.test_rows),
      .expected_seconds = 1e-5 * block.count * settings.training_rows,
      .run = [=, &settings](engine::TaskContext& context) { run_fit(settings, block, generator, context); }};
}

engine::Task score_task(const Settings& settings, const Block& block, const Curve& curve, double fraction,
                        engine::TaskId fit) {
  // Unmixed rows are the same in every mode, so the modes share that task.
  const std::string mixing =
      fraction == 0 ? "unmixed"
                    : fmt::format("{}{}", kMixingModeNames[static_cast<int>(curve.mode)], fraction);
  return {.name = fmt::format("gdmm/score/rotation{}/beta{}/gamma{}/{}/{}", curve.rotation_deg,
                              curve.weak.beta, curve.weak.gamma, mixing, label(block)),
          .kind = "gdmm-score",
          .settings = Fingerprint()
                          .add("beta", curve.weak.beta)
                          .add("gamma", curve.weak.gamma)
                          .add("mixing", mixing)
                          .add("nodes", settings.nodes),
          .needs = {fit},
          .expected_seconds = 2e-8 * block.count * settings.test_rows * settings.nodes,
          .run = [=, &settings](engine::TaskContext& context) {
            run_score(settings, block, curve, fraction, context);
          }};
}

}  // namespace cocktail::gdmm
