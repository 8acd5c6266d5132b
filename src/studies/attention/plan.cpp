#include "studies/attention/plan.hpp"

#include <fmt/ranges.h>

#include "studies/attention/corpus/many_talkers.hpp"
#include "studies/attention/corpus/pair.hpp"
#include "studies/attention/description.hpp"
#include "studies/attention/material_plan.hpp"

namespace cocktail::attention {
namespace {

/// A rough ratio, for scheduling.
constexpr double kGpuSpeedUp = 100;

nn::Precision precision_of(const Settings& settings, const engine::Planner& planner) {
  const std::string& asked = settings.training.precision;
  return asked == "bf16" || (asked == "auto" && planner.has_gpu()) ? nn::Precision::kBf16
                                                                   : nn::Precision::kFp32;
}

MaterialPlan plan_material(const Settings& settings, size_t index, RandomKey key, engine::Planner& planner) {
  if (settings.corpus) return {settings, key, planner, corpus_material(settings, key, planner)};
  const Pair& pair = settings.pairs[index];
  MaterialPlan plan{settings, key, planner, pair_material(settings, pair, key, planner)};
  if (!pair.name.empty()) {
    plan.folder = pair.name + "/";
    plan.pair = index;
  }
  return plan;
}

}  // namespace

engine::TaskId MaterialPlan::add(engine::Task task) const {
  task.name = "attention/" + folder + task.name;
  if (planner.has_gpu()) {
    task.resource = engine::Resource::kGpu;
    task.expected_seconds = 0.2 + task.expected_seconds / kGpuSpeedUp;
  }
  return planner.add(std::move(task));
}

void MaterialPlan::publish(const std::string& group, std::variant<engine::TaskId, store::Dataset> source,
                           engine::Place place) const {
  if (pair) place.added.emplace_back("pair", *pair);
  planner.publish(group, std::move(source), std::move(place));
}

void MaterialPlan::publish(const PlannedNetwork& network, engine::TaskId task, engine::Place place,
                           const std::string& within) const {
  place.offsets["repeat"] = network.repeat;
  publish(kGroup + "/" + network.variant.name() + within, task, std::move(place));
}

Fingerprint MaterialPlan::with_split(Fingerprint fingerprint) const {
  if (const auto& split = material.talkers.split)
    fingerprint.add("attention.test_clips", split->test).add("attention.validation_clips", split->validation);
  return fingerprint;
}

void plan_tasks(const Settings& settings, RandomKey key, engine::Planner& planner) {
  const nn::Precision precision = precision_of(settings, planner);
  std::set<std::string> precisions;
  size_t trials = 0;
  size_t validation_trials = 0;
  for (size_t pair = 0; pair < std::max<size_t>(settings.pairs.size(), 1); ++pair) {
    const MaterialPlan plan = plan_material(settings, pair, key, planner);
    plan.publish(kGroup, plan.material.description);
    const std::vector<PlannedNetwork> networks =
        settings.saved.empty() ? plan_training(plan, precision) : plan_saved_networks(plan, precision);
    plan_tests(plan, networks);
    for (const PlannedNetwork& network : networks) precisions.insert(name_of(network.precision));
    if (!settings.scenes.empty()) plan.publish(kGroup + kScenesGroup, plan.material.scene_description);
    trials = std::max(trials, plan.material.trials.size());
    validation_trials = plan.material.validation.size();
  }
  const store::Dataset scales = shared_scales(settings, trials);
  store::Dataset study = scales;
  study.attribute("precision", fmt::to_string(fmt::join(precisions, " and ")))
      .attribute("validation_clips", static_cast<int64_t>(validation_trials));
  if (settings.unattended.size() == 1)
    study.attribute("unattended_gain", kUnattendedNames[fmt::underlying(settings.unattended[0])]);
  planner.publish(kGroup, study);
  for (const models::Variant& variant : settings.variants) {
    const std::string group = kGroup + "/" + variant.name();
    planner.publish(group, scales);
    planner.publish(group, describe_variant(settings, variant));
    if (!settings.scenes.empty()) planner.publish(group + kScenesGroup, scene_scales(settings, &variant));
  }
  if (!settings.scenes.empty()) planner.publish(kGroup + kScenesGroup, scene_scales(settings, nullptr));
}

}  // namespace cocktail::attention
