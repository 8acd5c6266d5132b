#include "studies/attention/summary.hpp"

#include <fmt/ostream.h>

#include <algorithm>
#include <cmath>

namespace cocktail::attention {
namespace {

using Indices = std::map<std::string, size_t>;

/// The places at which a variant is summarised, each with what it adds to the variant's name.
std::vector<std::pair<std::string, Indices>> rows_of(const Settings& settings) {
  std::vector<std::pair<std::string, Indices>> rows;
  for (size_t pair = 0; pair < std::max<size_t>(settings.pairs.size(), 1); ++pair) {
    for (size_t way = 0; way < settings.unattended.size(); ++way) {
      for (size_t ratio = 0; ratio < settings.ratios_db.size(); ++ratio) {
        std::string label =
            settings.corpus || settings.pairs[pair].name.empty() ? "" : " " + settings.pairs[pair].name;
        if (settings.unattended.size() > 1) label += " " + kUnattendedNames[way];
        if (const TargetToMasker db = settings.ratios_db[ratio]) label += fmt::format(" {} dB", *db);
        rows.push_back({label, {{"pair", pair}, {"unattended", way}, {"tmr_db", ratio}}});
      }
    }
  }
  return rows;
}

/// For each stage, the mean AMI with attention at the stages that `attends` picks for it.
std::string cells(const Settings& settings, const models::Variant& variant, const store::Dataset& results,
                  Indices place, const std::function<bool(size_t other, size_t stage)>& attends) {
  const std::vector<uint8_t> has_gate = variant.has_gate();
  const std::vector<Condition> conditions = make_conditions(has_gate, settings.conditions);
  std::string text;
  for (size_t stage = 0; stage < has_gate.size(); ++stage) {
    std::vector<uint8_t> gated = has_gate;
    for (size_t other = 0; other < gated.size(); ++other) gated[other] &= attends(other, stage) ? 1 : 0;
    place["condition"] = std::ranges::find(conditions, gated, &Condition::gated) - conditions.begin();
    const double ami =
        has_gate[stage] != 0 && place["condition"] < conditions.size() ? results.mean("ami", place) : NAN;
    text += std::isnan(ami) ? fmt::format("{:>7}", "-") : fmt::format("{:7.2f}", ami);
  }
  return text;
}

}  // namespace

void summarise_study(const Settings& settings, const store::Dataset& results, std::ostream& out) {
  for (size_t pair = 0; pair < settings.pairs.size() && results.has("feature_accuracy"); ++pair) {
    const double accuracy = results.mean("feature_accuracy", {{"pair", pair}});
    const auto clips = std::ranges::count_if(results.select("trial_offset", {{"pair", pair}}),
                                             [](double s) { return !std::isnan(s); });
    // The accuracy's 95% interval, by Wilson, then holds 50%.
    if (!(accuracy <= 0.5 + 1.96 * 0.5 / std::sqrt(clips))) continue;
    const auto& [first, second] = settings.pairs[pair].talkers;
    fmt::print(out,
               "\nFeatureNet tells {} from {} in {:.0f}% of {} test clips, which is no better than chance. "
               "Either one "
               "person is both talkers, or it needs more feature_steps or test_clips.\n",
               first.name, second.name, 100 * accuracy, clips);
  }
}

void summarise_variant(const Settings& settings, const std::string& name, const store::Dataset& results,
                       std::ostream& out) {
  if (!results.has("ami")) return;
  const auto rows = rows_of(settings);
  size_t longest_label = 0;
  for (const auto& [label, place] : rows) longest_label = std::max(longest_label, label.size());
  size_t width = 9;
  size_t stages = 0;
  for (const models::Variant& variant : settings.variants) {
    width = std::max(width, variant.name().size() + longest_label + 2);
    stages = std::max(stages, variant.stages.size());
  }
  const auto line = [&](const std::string& label, const char* what, const std::string& text) {
    fmt::print(out, "{:<{}}{:<22}{}\n", label, width, what, text);
  };
  const auto variant = std::ranges::find(settings.variants, name, &models::Variant::name);
  if (variant == settings.variants.begin()) {
    std::string heading;
    for (size_t stage = 1; stage <= stages; ++stage)
      heading += fmt::format("{:>7}", fmt::format("S{}", stage));
    fmt::print(out, "\nMean AMI by stage, over {} trials\n", results.values<int64_t>("trial").size());
    line("variant", "attention at", heading);
  }
  for (auto [label, place] : rows) {
    line(name + label, "this stage and above",
         cells(settings, *variant, results, place, std::greater_equal()));
    line("", "this stage alone", cells(settings, *variant, results, place, std::equal_to()));
    line("", "all but this stage", cells(settings, *variant, results, place, std::not_equal_to()));
    if (!results.has("validation_loss")) continue;
    place["validation_step"] = results.values<int64_t>("validation_step").size() - 1;
    line("", "(validation loss)", fmt::format("{:7.4f}", results.mean("validation_loss", place)));
  }
}

}  // namespace cocktail::attention
