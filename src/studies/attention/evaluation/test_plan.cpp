#include <fmt/ranges.h>

#include "studies/attention/description.hpp"
#include "studies/attention/material_plan.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

using engine::Place;
using engine::TaskId;

constexpr size_t kTrialsPerTask = 20;
constexpr size_t kSceneTrialsPerTask = 100;

class TestPlanner {
 public:
  explicit TestPlanner(const MaterialPlan& plan) : plan_(plan) {}

  void plan_baselines() const {
    const std::vector<TargetToMasker>& ratios_db = plan_.settings.ratios_db;
    plan_.publish(kGroup, add_baseline("baselines", {}, BaselineTask{trials_, ratios_db}));
    if (const auto& split = plan_.material.talkers.split)
      plan_.publish(kGroup, add_baseline("fixed-gain", plan_.with_split({}),
                                         FixedGainTask{*split, trials_, ratios_db}));
    plan_scenes(nullptr);
  }

  void plan_network(const PlannedNetwork& network) const {
    plan_.publish(network, add_test(network, "separation", "separation", {}, 2,
                                    SeparationTask{{trials_, network.precision}}));
    if (network.repeat == 0) {
      Fingerprint ways;
      for (const models::Unattended way : plan_.settings.unattended)
        ways.add("attention.unattended", kUnattendedNames[fmt::underlying(way)]);
      plan_.publish(
          network, add_test(network, "example", "example", ways, 6,
                            ExampleTask{{trials_.rows(0, 1), network.precision}, plan_.settings.unattended}));
    }
    for (size_t first = 0; first < trials_.size(); first += kTrialsPerTask) plan_block(network, first);
    plan_.publish(network, add_test(network, "likeness", "without attention", {}, 1,
                                    LikenessTask{{trials_, network.precision}}));
    plan_scenes(&network);
  }

 private:
  TaskId add_baseline(const std::string& kind, Fingerprint settings,
                      std::function<void(engine::TaskContext&)> run) const {
    settings.add("trials", trials_.hash());
    for (const TargetToMasker ratio : plan_.settings.ratios_db) {
      if (ratio) settings.add("attention.tmr_db", *ratio);
    }
    return plan_.planner.add({.name = "attention/" + plan_.folder + kind,
                              .kind = kind,
                              .settings = settings,
                              .inputs = {{"corpus", plan_.material.test_inputs}},
                              .expected_seconds = 0.5,
                              .run = std::move(run)});
  }

  /// The tests of a block of trials.
  void plan_block(const PlannedNetwork& network, size_t first) const {
    const Test test{trials_.rows(first, kTrialsPerTask), network.precision};
    const std::string label = fmt::format("trials {}-{}", first, first + test.trials.size() - 1);
    const Place block{.offsets = {{"trial", first}}};
    if (plan_.settings.selectivity) {
      plan_.publish(network,
                    add_test(network, "selectivity", "selectivity of " + label, {}, 6, SelectivityTask{test}),
                    block);
      const RandomKey key = plan_.key.child("untrained", network.repeat);
      plan_.publish(network,
                    add_test(network, "selectivity", "untrained selectivity of " + label,
                             Fingerprint().add("seed", key.value()), 6, SelectivityTask{test, key}),
                    block);
    }
    for (size_t way = 0; way < plan_.settings.unattended.size(); ++way) {
      const models::Unattended unattended = plan_.settings.unattended[way];
      const std::string gains = unattended == models::Unattended::kMean ? " with mean gains" : "";
      Place place = block;
      if (plan_.settings.unattended.size() > 1) place.added.emplace_back("unattended", way);
      plan_evaluations(network, label, gains,
                       {test,
                        make_conditions(network.variant.has_gate(), plan_.settings.conditions),
                        unattended,
                        {},
                        plan_.settings.conditions.subsets},
                       place);
      if (!plan_.settings.profile_steps.empty())
        plan_profile(network, label + gains, {test, profile_conditions(network.variant), unattended}, place);
    }
  }

  void plan_evaluations(const PlannedNetwork& network, const std::string& label, const std::string& gains,
                        EvaluationTask task, const Place& block) const {
    for (size_t ratio = 0; ratio < plan_.settings.ratios_db.size(); ++ratio) {
      Fingerprint settings = describe(task.conditions, task.unattended).add("shapley", task.with_shapley);
      std::string level;
      Place place = block;
      task.ratio_db = plan_.settings.ratios_db[ratio];
      if (task.ratio_db) {
        settings.add("attention.tmr_db", *task.ratio_db);
        level = fmt::format(" at {} dB", *task.ratio_db);
        place.added.emplace_back("tmr_db", ratio);
      }
      plan_.publish(network,
                    add_test(network, "evaluation", fmt::format("{}{}{}", label, level, gains), settings,
                             1.5 * task.conditions.size(), task),
                    place);
    }
  }

  /// Each snapshot, and then the final weights.
  void plan_profile(const PlannedNetwork& network, const std::string& label, ProfileTask task,
                    Place place) const {
    std::vector<std::optional<int64_t>> steps(plan_.settings.profile_steps.begin(),
                                              plan_.settings.profile_steps.end());
    steps.emplace_back();
    for (size_t i = 0; i < steps.size(); ++i) {
      place.offsets["profile_step"] = i;
      task.step = steps[i];
      const int64_t step = steps[i].value_or(plan_.settings.training.mixture_steps);
      plan_.publish(network,
                    add_test(network, "profile", fmt::format("step {} {}", step, label),
                             describe(task.conditions, task.unattended).add("step", step),
                             1.5 * task.conditions.size(), task),
                    place);
    }
  }

  /// Without a network, the unprocessed mixtures are scored.
  void plan_scenes(const PlannedNetwork* network) const {
    const Material& material = plan_.material;
    for (size_t scene = 0; scene < material.scenes.size(); ++scene) {
      for (size_t first = 0; first < trials_.size(); first += kSceneTrialsPerTask) {
        SceneTask run{material.scene_targets.rows(first, kSceneTrialsPerTask),
                      material.scenes[scene].rows(first, kSceneTrialsPerTask),
                      scene_ratios_db(plan_.settings)};
        engine::Task task{
            .name = fmt::format("{} {}-{}", plan_.settings.scenes[scene].name, first,
                                first + run.targets.size() - 1),
            .kind = "scene",
            .inputs = {{"corpus", material.scene_inputs}},
            .expected_seconds = 0.003 * static_cast<double>(run.maskers.clips.size() * run.ratios_db.size())};
        task.settings.add("targets", run.targets.hash())
            .add("maskers", run.maskers.hash())
            .add("attention.tmr_db", run.ratios_db);
        const Place place{.offsets = {{"trial", first}, {"scene", scene}}};
        if (network == nullptr) {
          task.name = "attention/" + task.name;
          task.run = run;
          plan_.publish(kGroup + kScenesGroup, plan_.planner.add(std::move(task)), place);
          continue;
        }
        run.conditions = make_conditions(network->variant.has_gate(), plan_.settings.conditions);
        run.unattended = plan_.settings.unattended[0];
        run.precision = network->precision;
        task.name = network->name + "/" + task.name;
        task.settings.add(describe(run.conditions, run.unattended));
        task.inputs["network"] = {network->task};
        task.expected_seconds +=
            static_cast<double>(run.targets.size() * run.ratios_db.size() * run.conditions.size()) *
            network->variant.forward_seconds();
        task.family = network->variant.base_name();
        task.run = run;
        plan_.publish(*network, plan_.add(std::move(task)), place, kScenesGroup);
      }
    }
  }

  static Fingerprint describe(const std::vector<Condition>& conditions, models::Unattended unattended) {
    return Fingerprint()
        .add("attention.conditions", gated_stages(conditions))
        .add("attention.unattended", kUnattendedNames[fmt::underlying(unattended)]);
  }

  /// `passes` is roughly how many forward passes a trial costs.
  template <class Run>
  TaskId add_test(const PlannedNetwork& network, const std::string& kind, const std::string& label,
                  Fingerprint settings, double passes, const Run& run) const {
    return plan_.add({.name = network.name + "/" + label,
                      .kind = kind,
                      .settings = settings.add("trials", run.test.trials.hash()),
                      .inputs = {{"corpus", plan_.material.test_inputs}, {"network", {network.task}}},
                      .expected_seconds = 0.05 + passes * static_cast<double>(run.test.trials.size()) *
                                                     network.variant.forward_seconds(),
                      .run = run,
                      .family = network.variant.base_name()});
  }

  const MaterialPlan& plan_;
  const speech::MixtureTable& trials_ = plan_.material.trials;
};

}  // namespace

void plan_tests(const MaterialPlan& plan, const std::vector<PlannedNetwork>& networks) {
  const TestPlanner planner(plan);
  planner.plan_baselines();
  for (const PlannedNetwork& network : networks) planner.plan_network(network);
}

}  // namespace cocktail::attention
