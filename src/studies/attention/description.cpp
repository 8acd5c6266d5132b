#include "studies/attention/description.hpp"

#include <algorithm>

namespace cocktail::attention {
namespace {

/// Adds the scale PREFIXcondition and the table PREFIXgated.
void add_conditions(const std::string& prefix, const std::vector<Condition>& conditions,
                    store::Dataset& results) {
  std::vector<std::string> names;
  std::vector<uint8_t> table;
  for (const auto& [name, gated] : conditions) {
    names.push_back(name);
    table.insert(table.end(), gated.begin(), gated.end());
  }
  results.scale(prefix + "condition", names)
      .array(prefix + "gated", table,
             {{prefix + "condition", names.size()}, {"stage", conditions[0].gated.size()}});
}

}  // namespace

store::Dataset shared_scales(const Settings& settings, size_t trials) {
  store::Dataset results;
  results.scale("source", kTalkerNames).scale("attended", kTalkerNames).index_scale("trial", trials);
  if (settings.unattended.size() > 1) results.scale("unattended", kUnattendedNames);
  std::vector<double> ratios;
  for (const TargetToMasker& ratio : settings.ratios_db) {
    if (ratio) ratios.push_back(*ratio);
  }
  if (!ratios.empty()) results.scale("tmr_db", ratios, "dB");
  std::vector<std::string> pairs(settings.pairs.size());
  std::ranges::transform(settings.pairs, pairs.begin(), &Pair::name);
  if (!pairs.empty() && !pairs[0].empty()) results.scale("pair", pairs);
  return results;
}

store::Dataset describe_variant(const Settings& settings, const models::Variant& variant) {
  const store::Dimension stage{"stage", variant.stages.size()};
  store::Dataset results;
  int64_t repeats = settings.repeats;
  for (const SavedNetwork& saved : settings.saved) {
    if (settings.variants[saved.variant].name() != variant.name()) continue;
    repeats = saved.repeat + 1;
    results.attribute("training_overlap",
                      std::string(saved.description.spans.empty() ? "unchecked" : "excluded"));
  }
  results.index_scale("repeat", repeats)
      .index_scale("stage", stage.size, 1)
      .scale("extent", std::vector<std::string>{"channels", "frequency", "time"})
      .array("has_gate", variant.has_gate(), {stage})
      .array("stage_size", variant.stage_table(), {stage, {"extent", 3}})
      .attribute("n", std::ssize(variant.stages))
      .attribute("k", variant.k)
      .attribute("m", variant.m)
      .attribute("skips", int64_t{variant.controls.skips ? 1 : 0})
      .attribute("frozen", int64_t{variant.controls.frozen ? 1 : 0})
      .attribute("gates", std::string(variant.controls.channel_gates ? "channels" : "frequency"));
  if (variant.cue != models::Cue::kTalker)
    results.attribute("cue", std::string(variant.cue == models::Cue::kActivity ? "activity" : "embedding"));
  add_conditions("", make_conditions(variant.has_gate(), settings.conditions), results);
  if (!settings.profile_steps.empty()) {
    std::vector<int64_t> steps(settings.profile_steps.begin(), settings.profile_steps.end());
    steps.push_back(settings.training.mixture_steps);
    add_conditions("profile_", profile_conditions(variant), results.scale("profile_step", steps));
  }
  return results;
}

store::Dataset scene_scales(const Settings& settings, const models::Variant* variant) {
  std::vector<std::string> names(settings.scenes.size());
  std::ranges::transform(settings.scenes, names.begin(), &Scene::name);
  store::Dataset results;
  results.scale("scene", names).scale("tmr_db", scene_ratios_db(settings), "dB");
  if (variant == nullptr) return results;
  results.index_scale("stage", variant->stages.size(), 1);
  add_conditions("", make_conditions(variant->has_gate(), settings.conditions), results);
  return results;
}

std::vector<double> scene_ratios_db(const Settings& settings) {
  std::vector<double> ratios(settings.ratios_db.size());
  std::ranges::transform(settings.ratios_db, ratios.begin(),
                         [](TargetToMasker db) { return db.value_or(0); });
  return ratios;
}

std::vector<Condition> profile_conditions(const models::Variant& variant) {
  return make_conditions(variant.has_gate(), {.single = true, .left_out = true});
}

}  // namespace cocktail::attention
