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

void run_fit(const Settings& settings, const Block& block, engine::TaskContext& context) {
  const Generator generator{settings.rotation_deg, settings.noise_features == "copies"};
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

/// R(f) = (E(f) − E(0)) / (chance − E(0)), which is undefined unless the baseline beats chance.
std::vector<double> relative_errors(std::vector<double> errors, const std::vector<double>& baselines) {
  constexpr double kChance = 0.5;
  for (size_t i = 0; i < errors.size(); ++i)
    errors[i] = baselines[i] < kChance ? (errors[i] - baselines[i]) / (kChance - baselines[i]) : NAN;
  return errors;
}

void run_score(const Settings& settings, const Block& block, double fraction, engine::TaskContext& context) {
  static_assert(kRowsAtOnce % kClasses == 0, "each batch must start at class 0");
  const store::Reader fits = context.input("fit");
  const auto parameters = fits.array<double>("parameters");
  const auto test_rows = fits.map("test_rows");
  const Index rows = settings.test_rows;
  std::vector<double> error(block.count * kAttentions), signal_choice(error.size());
  for (int64_t i = 0; i < block.count; ++i) {
    context.progress(static_cast<double>(i) / block.count);
    const Observer observer(unpack(&parameters[i * kComponents * kParameters]), kGist,
                            {kStrong, {settings.beta, settings.gamma}}, settings.nodes);
    const std::span<const float> clean(test_rows.get() + i * rows * kFeatures, rows * kFeatures);
    const auto mixed =
        confound(clean, settings.mixing_mode, fraction, repeat_key(block, i).child("confounder"));
    const auto table = Eigen::MatrixXd::Map(mixed.data(), rows, kFeatures);
    for (Index first = 0; first < rows; first += kRowsAtOnce) {
      const Inference inference =
          observer.infer(table.middleRows(first, std::min(kRowsAtOnce, rows - first)));
      for (int a = 0; a < kAttentions; ++a) {
        error[a * block.count + i] += expected_mistakes(inference.appraisals[a]);
        signal_choice[a * block.count + i] += inference.appraisals[a].choice.col(0).sum();
      }
    }
  }
  for (double& sum : error) sum /= rows;
  for (double& sum : signal_choice) sum /= rows;
  const std::vector<double> baseline =
      fraction == 0 ? error : context.input("baseline").array<double>(engine::kResultsGroup + "/error");
  const auto repeats = static_cast<size_t>(block.count);
  const store::Dimensions dimensions = {
      {"attention", kAttentions}, {"repeat", repeats}, {"mixing_fraction", 1}};
  context.results()
      .array("error", error, dimensions)
      .array("relative_error", relative_errors(error, baseline), dimensions)
      .array("signal_choice", signal_choice, dimensions)
      .array("baseline_error", baseline, {{"attention", kAttentions}, {"repeat", repeats}});
}

}  // namespace

engine::Task fit_task(const Settings& settings, const Block& block) {
  return {.name = "gdmm/fit/" + label(block),
          .kind = "gdmm-fit",
          .settings = settings.key_for("fit").add("seed", block.key.value()).add("repeats", label(block)),
          .expected_seconds = 1e-5 * block.count * settings.training_rows,
          .run = [=, &settings](engine::TaskContext& context) { run_fit(settings, block, context); }};
}

engine::Task score_task(const Settings& settings, const Block& block, double fraction, engine::TaskId fit,
                        std::optional<engine::TaskId> baseline) {
  engine::Task task{
      .name = fmt::format("gdmm/score/fraction{}/{}", fraction, label(block)),
      .kind = "gdmm-score",
      .settings = settings.key_for("score").add("fraction", fraction),
      .inputs = {{"fit", {fit}}},
      .expected_seconds = 2e-8 * block.count * settings.test_rows * settings.nodes,
      .run = [=, &settings](engine::TaskContext& context) { run_score(settings, block, fraction, context); }};
  if (baseline) {
    task.settings.add(settings.key_for("mixed score"));
    task.inputs["baseline"] = {*baseline};
  }
  return task;
}

}  // namespace cocktail::gdmm
