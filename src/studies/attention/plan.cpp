#include "studies/attention/plan.hpp"

#include <fmt/ranges.h>

#include "models/front_end.hpp"
#include "studies/attention/pair.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

using engine::Resource;
using engine::TaskId;

/// Rough ratios, for scheduling.
constexpr double kStepsPerForward = 3;
constexpr double kGpuSpeedUp = 100;

constexpr size_t kTrialsPerTask = 20;

class TaskMaker {
 public:
  TaskMaker(const Plan& plan, engine::Planner& planner)
      : settings_(plan.settings), plan_(plan), planner_(planner) {}

  TaskId features(RandomKey key) const {
    const auto [hidden, layers] = settings_.feature_net;
    const PhaseSettings& phase = settings_.feature_phase;
    const auto weights = static_cast<double>(4 * hidden * (models::kMelBands + (2 * layers - 1) * hidden));
    // LibTorch's LSTM rounds differently on different numbers of threads, so it gets one.
    return add({.name = "features",
                .kind = "features",
                .revision = 3,
                .settings = describe(phase, key).add("hidden", hidden).add("layers", layers),
                .expected_seconds = 1 + static_cast<double>(phase.steps * phase.batch) * weights * 1e-8,
                .run = FeatureTask{settings_.feature_net,
                                   phase,
                                   plan_.split,
                                   key,
                                   {{"feature_steps", fmt::to_string(phase.steps)},
                                    {"feature_learning_rate", fmt::to_string(phase.learning_rate)}}}});
  }

  TaskId baselines() const {
    Fingerprint settings = Fingerprint().add("trials", plan_.trials);
    for (const TargetToMasker ratio : settings_.ratios_db) add_ratio(ratio, settings);
    return planner_.add({.name = prefix() + "baselines",
                         .kind = "baselines",
                         .revision = 2,
                         .settings = settings,
                         .needs = {plan_.corpora[0].task, plan_.corpora[1].task},
                         .expected_seconds = 0.5,
                         .run = BaselineTask{plan_.split, plan_.trials, settings_.ratios_db}});
  }

  RepeatPlan repeat(const VariantPlan& own, int64_t index, RandomKey key) const {
    const models::Variant& variant = own.variant;
    const std::string name = variant.name() + (settings_.repeats > 1 ? fmt::format("/{}", index) : "");
    RepeatPlan plan{};
    std::vector<TaskId> needs = {plan_.features};
    if (settings_.clean_phase.steps > 0)
      needs.push_back(plan.clean.emplace(training(name, variant, {}, key)));
    plan.mixture = training(name, variant, needs, key);

    const Trained trained{name, variant, plan.mixture};
    const Test all{plan_.trials, plan_.precision};
    plan.separation = add_test(trained, "separation", "separation", all, {}, 2, SeparationTask{all});
    for (size_t first = 0; first < plan_.trials.size(); first += kTrialsPerTask) {
      const auto block =
          std::span(plan_.trials).subspan(first, std::min(kTrialsPerTask, plan_.trials.size() - first));
      const Test test{{block.begin(), block.end()}, plan_.precision};
      const std::string label = fmt::format("trials {}-{}", first, first + block.size() - 1);
      Place place = {{"trial", static_cast<int64_t>(first)}};
      if (settings_.selectivity) {
        plan.selectivity.push_back(
            {add_test(trained, "selectivity", "selectivity of " + label, test, {}, 6, SelectivityTask{test}),
             place});
      }
      for (int64_t way = 0; way < std::ssize(settings_.unattended); ++way) {
        place["unattended"] = way;
        const models::Unattended unattended = settings_.unattended[way];
        for (int64_t ratio = 0; ratio < std::ssize(settings_.ratios_db); ++ratio) {
          place["tmr_db"] = ratio;
          plan.evaluations.push_back(
              {evaluation(trained, label, {test, own.conditions, unattended, settings_.ratios_db[ratio]}),
               place});
        }
        if (!settings_.profile_steps.empty())
          add_profile(trained, label, {test, own.profile_conditions, unattended}, place, plan.profile);
      }
    }
    return plan;
  }

 private:
  struct Trained {
    std::string name;
    const models::Variant& variant;
    TaskId task;
  };

  std::string prefix() const { return "attention/" + (settings_.pair.empty() ? "" : settings_.pair + "/"); }

  static void add_ratio(TargetToMasker ratio_db, Fingerprint& settings) {
    if (ratio_db) settings.add("equalised_tmr_db", *ratio_db);
  }

  Fingerprint describe(const PhaseSettings& phase, RandomKey key) const {
    Fingerprint settings;
    settings.add("steps", phase.steps).add("batch", phase.batch).add("rate", phase.learning_rate);
    if (phase.muon_learning_rate) settings.add("muon_rate", *phase.muon_learning_rate);
    if (phase.schedule == Schedule::kTrapezoid) settings.add("trapezoid", true);
    return settings.add("one_cycle", phase.schedule == Schedule::kOneCycle)
        .add("test", plan_.split.test)
        .add("key", key.value());
  }

  models::TrainingSettings recorded_settings() const {
    const PhaseSettings& phase = settings_.mixture_phase;
    models::TrainingSettings settings = {
        {"clean_steps", fmt::to_string(settings_.clean_phase.steps)},
        {"mixture_steps", fmt::to_string(phase.steps)},
        {"batch", fmt::to_string(phase.batch)},
        {"learning_rate", fmt::to_string(phase.learning_rate)},
        {"schedule", kScheduleNames[fmt::underlying(phase.schedule)]},
        {"optimiser", phase.muon_learning_rate ? "muon" : "adam"},
        {"precision", plan_.precision == nn::Precision::kBf16 ? "bf16" : "fp32"}};
    if (phase.muon_learning_rate)
      settings.emplace_back("muon_learning_rate", fmt::to_string(*phase.muon_learning_rate));
    return settings;
  }

  /// Phase 2 needs only the corpora.
  TaskId training(const std::string& name, const models::Variant& variant, const std::vector<TaskId>& needs,
                  RandomKey key) const {
    const bool on_mixtures = !needs.empty();
    const PhaseSettings& phase = on_mixtures ? settings_.mixture_phase : settings_.clean_phase;
    const std::string kind = on_mixtures ? "mixture" : "clean";
    Fingerprint settings = describe(phase, key);
    settings.add("stages", variant.stage_table()).add("k", variant.k).add("m", variant.m);
    settings.add("precision", fmt::underlying(plan_.precision));
    // What a phase does not use stays out of its key, so controls of the gates share their clean phase.
    const models::Controls& controls = variant.controls;
    const std::set<int64_t> snapshots = on_mixtures ? settings_.profile_steps : std::set<int64_t>();
    if (!controls.skips) settings.add("skips", false);
    if (on_mixtures && controls.frozen) settings.add("frozen", true);
    if (on_mixtures && controls.channel_gates) settings.add("channel_gates", true);
    if (on_mixtures && !controls.gateless.empty()) settings.add("gateless", controls.gateless);
    if (!snapshots.empty()) settings.add("snapshots", snapshots);
    return add({.name = name + "/" + kind,
                .kind = kind,
                .revision = 2,
                .settings = settings,
                .needs = needs,
                .expected_seconds = 0.2 + static_cast<double>(phase.steps * phase.batch) * kStepsPerForward *
                                              variant.forward_seconds(),
                .resource = Resource::kSpareCores,
                .run = TrainingTask{variant, on_mixtures, phase, plan_.split, plan_.precision, key, snapshots,
                                    recorded_settings()},
                .family = variant.base_name()});
  }

  TaskId evaluation(const Trained& trained, std::string label, const EvaluationTask& task) const {
    Fingerprint settings;
    for (const Condition& condition : task.conditions) settings.add("gated", condition.gated);
    add_ratio(task.ratio_db, settings);
    if (task.ratio_db) label += fmt::format(" at {} dB", *task.ratio_db);
    if (task.unattended == models::Unattended::kMean) {
      settings.add("unattended", "mean");
      label += " with mean gains";
    }
    return add_test(trained, "evaluation", label, task.test, settings,
                    1.5 * static_cast<double>(task.conditions.size()), task);
  }

  /// Evaluates each snapshot, and then the final weights.
  void add_profile(const Trained& trained, const std::string& label, EvaluationTask task, Place place,
                   std::vector<Part>& parts) const {
    std::vector<std::optional<int64_t>> steps(settings_.profile_steps.begin(), settings_.profile_steps.end());
    steps.emplace_back();
    for (int64_t i = 0; i < std::ssize(steps); ++i) {
      place["profile_step"] = i;
      task.test.snapshot = steps[i];
      const int64_t step = steps[i].value_or(settings_.mixture_phase.steps);
      parts.push_back({evaluation(trained, fmt::format("step {} {}", step, label), task), place});
    }
  }

  /// `passes` is roughly how many forward passes a trial costs.
  TaskId add_test(const Trained& trained, const std::string& kind, const std::string& label, const Test& test,
                  Fingerprint settings, double passes, std::function<void(engine::TaskContext&)> run) const {
    settings.add("trials", test.trials);
    if (test.snapshot) settings.add("snapshot", *test.snapshot);
    return add({.name = trained.name + "/" + label,
                .kind = kind,
                .settings = settings,
                .needs = {trained.task},
                .expected_seconds = 0.05 + passes * static_cast<double>(test.trials.size()) *
                                               trained.variant.forward_seconds(),
                .run = std::move(run),
                .family = trained.variant.base_name()});
  }

  /// Adds a task that runs a network, described as for a CPU and without the corpora.
  TaskId add(engine::Task task) const {
    task.name = prefix() + task.name;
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
  Plan plan{.settings = settings, .corpora = prepare_pair(settings.talkers, planner)};
  plan.split = split_clips(settings, plan.corpora);
  plan.trials = draw_trials(plan.split, key.child("trials"));
  plan.precision =
      settings.precision.value_or(planner.has_gpu() ? nn::Precision::kBf16 : nn::Precision::kFp32);

  const TaskMaker maker(plan, planner);
  plan.features = maker.features(key.child("features"));
  plan.baselines = maker.baselines();
  for (const models::Variant& variant : settings.variants) {
    VariantPlan& own = plan.variants.emplace_back(
        VariantPlan{variant, make_conditions(variant.has_gate(), settings.conditions),
                    make_conditions(variant.has_gate(), {.single = true, .left_out = true})});
    // Controls start from the same weights and meet the same batches as the plain network.
    for (int64_t repeat = 0; repeat < settings.repeats; ++repeat) {
      own.repeats.push_back(maker.repeat(own, repeat, key.child(variant.base_name(), repeat)));
    }
  }
  return plan;
}

}  // namespace cocktail::attention
