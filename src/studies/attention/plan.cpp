#include "studies/attention/plan.hpp"

#include <fmt/ranges.h>

#include "studies/attention/front_end.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

using engine::Resource;
using engine::TaskId;

/// Rough ratios, for scheduling.
constexpr double kStepsPerForward = 3;
constexpr double kGpuSpeedUp = 100;

class TaskMaker {
 public:
  TaskMaker(const Settings& settings, const Plan& plan, engine::Planner& planner)
      : settings_(settings), plan_(plan), planner_(planner) {}

  TaskId features(RandomKey key) const {
    const auto [hidden, layers] = settings_.feature_net;
    const PhaseSettings& phase = settings_.feature_phase;
    const auto weights = static_cast<double>(4 * hidden * (kMelBands + (2 * layers - 1) * hidden));
    // LibTorch's LSTM rounds differently on different numbers of threads, so it gets one.
    return add({.name = "features",
                .kind = "features",
                .settings = describe(phase, key).add("hidden", hidden).add("layers", layers),
                .expected_seconds = 1 + static_cast<double>(phase.steps * phase.batch) * weights * 1e-8,
                .run = FeatureTask{settings_.feature_net, phase, plan_.split, key}});
  }

  TaskId baselines() const {
    return planner_.add({.name = "attention/baselines",
                         .kind = "baselines",
                         .settings = Fingerprint().add("trials", plan_.trials),
                         .needs = {plan_.corpora[0].task, plan_.corpora[1].task},
                         .expected_seconds = 0.1,
                         .run = BaselineTask{plan_.trials}});
  }

  RepeatPlan repeat(const VariantPlan& variant, int64_t index, RandomKey key) const {
    const std::string name =
        variant.variant.name() + (settings_.repeats > 1 ? fmt::format("/{}", index) : "");
    RepeatPlan plan{};
    std::vector<TaskId> needs = {plan_.features};
    if (settings_.clean_phase.steps > 0)
      needs.push_back(plan.clean.emplace(training(name, variant.variant, {}, key)));
    plan.mixture = training(name, variant.variant, needs, key);
    for (size_t first = 0; first < plan_.trials.size(); first += kTrialsPerTask) {
      plan.evaluations.push_back(evaluation(name, variant, plan.mixture, first));
    }
    return plan;
  }

 private:
  Fingerprint describe(const PhaseSettings& phase, RandomKey key) const {
    Fingerprint settings;
    settings.add("steps", phase.steps).add("batch", phase.batch).add("rate", phase.learning_rate);
    return settings.add("one_cycle", phase.one_cycle).add("test", plan_.split.test).add("key", key.value());
  }

  /// Phase 2 needs only the corpora.
  TaskId training(const std::string& name, const Variant& variant, const std::vector<TaskId>& needs,
                  RandomKey key) const {
    const bool on_mixtures = !needs.empty();
    const PhaseSettings& phase = on_mixtures ? settings_.mixture_phase : settings_.clean_phase;
    const std::string kind = on_mixtures ? "mixture" : "clean";
    Fingerprint settings = describe(phase, key);
    settings.add("stages", variant.stage_table()).add("k", variant.k).add("m", variant.m);
    settings.add("precision", fmt::underlying(plan_.precision));
    return add({.name = name + "/" + kind,
                .kind = kind,
                .settings = settings,
                .needs = needs,
                .expected_seconds = 0.2 + static_cast<double>(phase.steps * phase.batch) * kStepsPerForward *
                                              variant.forward_seconds(),
                .resource = Resource::kSpareCores,
                .run = TrainingTask{variant, on_mixtures, phase, plan_.split, plan_.precision, key},
                .family = variant.name()});
  }

  TaskId evaluation(const std::string& name, const VariantPlan& variant, TaskId trained, size_t first) const {
    const auto block =
        std::span(plan_.trials).subspan(first, std::min(kTrialsPerTask, plan_.trials.size() - first));
    Fingerprint settings = Fingerprint().add("trials", block);
    for (const Condition& condition : variant.conditions) settings.add("gated", condition.gated);
    const auto passes = static_cast<double>(2 * block.size() * variant.conditions.size());
    return add({.name = fmt::format("{}/trials {}-{}", name, first, first + block.size() - 1),
                .kind = "evaluation",
                .settings = settings,
                .needs = {trained},
                .expected_seconds = 0.75 * passes * variant.variant.forward_seconds(),
                .run =
                    EvaluationTask{
                        variant.variant, variant.conditions, {block.begin(), block.end()}, plan_.precision},
                .family = variant.variant.name()});
  }

  /// Adds a task that runs a network, described as for a CPU and without the corpora.
  TaskId add(engine::Task task) const {
    task.name = "attention/" + task.name;
    task.needs.insert(task.needs.begin(), {plan_.corpora[0].task, plan_.corpora[1].task});
    if (planner_.has_gpu()) {
      task.resource = Resource::kGpu;
      task.expected_seconds = 0.2 + task.expected_seconds / kGpuSpeedUp;
    }
    return planner_.add(std::move(task));
  }

  const Settings& settings_;
  const Plan& plan_;
  engine::Planner& planner_;
};

}  // namespace

Plan plan_tasks(const Settings& settings, RandomKey key, engine::Planner& planner) {
  Plan plan{.corpora = {prepare_corpus(settings.talkers[0], planner),
                        prepare_corpus(settings.talkers[1], planner)}};
  plan.split = split_clips(settings, plan.corpora, planner);
  plan.trials = draw_trials(plan.split, key.child("trials"));
  plan.precision =
      settings.precision.value_or(planner.has_gpu() ? nn::Precision::kBf16 : nn::Precision::kFp32);

  const TaskMaker maker(settings, plan, planner);
  plan.features = maker.features(key.child("features"));
  plan.baselines = maker.baselines();
  for (const Variant& variant : settings.variants) {
    VariantPlan& own = plan.variants.emplace_back(
        VariantPlan{variant, make_conditions(variant.stages.size(), settings.conditions)});
    for (int64_t repeat = 0; repeat < settings.repeats; ++repeat) {
      own.repeats.push_back(maker.repeat(own, repeat, key.child(variant.name(), repeat)));
    }
  }
  return plan;
}

}  // namespace cocktail::attention
