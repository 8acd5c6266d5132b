#include "studies/attention/gather.hpp"

#include <ATen/ops/scalar_tensor.h>

#include <cmath>

#include "studies/attention/result_group.hpp"
#include "studies/attention/tensors.hpp"
#include "studies/attention/variant_results.hpp"

namespace cocktail::attention {
namespace {

using engine::Workspace;

void write_talkers(const std::vector<Plan>& plans, const Workspace& workspace, ResultGroup& group,
                   store::Writer& results) {
  const size_t pairs = plans.size();
  const size_t trials = trial_count(plans);
  std::vector<std::string> names(2 * pairs), voices(2 * pairs), files(2 * pairs * trials);
  std::vector<int64_t> training(2 * pairs), dropped(2 * pairs);
  std::vector<double> repeated(2 * pairs), offsets(files.size(), NAN), level_ratios(pairs * trials, NAN);
  for (size_t pair = 0; pair < pairs; ++pair) {
    const Plan& plan = plans[pair];
    for (size_t talker = 0; talker < 2; ++talker) {
      const store::Reader corpus = workspace.read(plan.corpora[talker].task);
      const TalkerSettings& settings = plan.settings.talkers[talker];
      const size_t own = talker * pairs + pair;
      names[own] = settings.name;
      voices[own] = settings.voice;
      training[own] = plan.split.training(talker);
      dropped[own] = plan.corpora[talker].dropped;
      repeated[own] = plan.corpora[talker].repeated_s;
      const auto file = corpus.array<int64_t>("file");
      const auto offset = corpus.array<double>("offset_s");
      const auto rms = corpus.array<double>("rms");
      for (size_t trial = 0; trial < plan.trials.size(); ++trial) {
        const int64_t clip = plan.trials[trial][talker];
        files[2 * pairs * trial + own] = plan.corpora[talker].files[file[clip]];
        offsets[2 * pairs * trial + own] = offset[clip];
        double& ratio = level_ratios[pairs * trial + pair];
        ratio = talker == 0 ? 20 * std::log10(rms[clip]) : ratio - 20 * std::log10(rms[clip]);
      }
    }
  }
  const auto per_talker = group.stored({"source", "pair"});
  const auto per_clip = group.stored({"trial", "source", "pair"});
  results.labelled("/attention/talker", names, per_talker);
  results.labelled("/attention/voice", voices, per_talker);
  results.labelled("/attention/training_clips", training, per_talker);
  results.labelled("/attention/dropped_clips", dropped, per_talker);
  results.labelled("/attention/repeated_sound", repeated, per_talker, "s");
  results.labelled("/attention/trial_file", files, per_clip);
  results.labelled("/attention/trial_offset", offsets, per_clip, "s");
  results.labelled("/attention/trial_level_ratio", level_ratios, group.stored({"trial", "pair"}), "dB");
}

void write_baselines(const store::Reader& file, const Place& place, ResultGroup& group) {
  const auto copy = [&](const std::string& name, const std::vector<std::string>& dimensions,
                        const std::string& units = "") {
    group.array(name, dimensions, units).put(place, map_tensor(file, name));
  };
  copy("example_clean", {"source", "frequency", "time", "pair"});
  copy("example_mixture", {"frequency", "time", "pair"});
  copy("example_audio", {"sample", "pair"});
  copy("mixture_correlation", {"trial", "source", "tmr_db", "pair"});
  copy("perfect_ami", {"trial", "pair"});
  copy("fixed_gain", {"attended", "frequency", "pair"}, "dB");
  copy("fixed_gain_correlation", {"trial", "attended", "source", "tmr_db", "pair"});
  group.array("fixed_gain_ami", {"trial", "tmr_db", "pair"})
      .put(place, ami_of(map_tensor(file, "fixed_gain_correlation"), 1));
}

void write_features(const store::Reader& file, const Place& place, ResultGroup& group) {
  group.array("feature_accuracy", {"pair"}, "", at::kDouble)
      .put(place, at::scalar_tensor(file.attribute<double>("/", "accuracy"), at::kDouble));
  if (file.shape("loss")[0] > 0)
    group.array("feature_loss", {"feature_step", "pair"}).put(place, map_tensor(file, "loss"));
}

void flag_chance(const Plan& plan, double accuracy, std::ostream& summary) {
  // The accuracy's 95% interval, by Wilson, then holds 50%.
  const auto clips = static_cast<double>(2 * plan.split.test);
  if (accuracy > 0.5 + 1.96 * 0.5 / std::sqrt(clips)) return;
  summary << fmt::format(
      "\nFeatureNet tells {} from {} in {:.0f}% of {} test clips, which is no better than chance. Either one "
      "person "
      "is both talkers, or it needs more feature_steps or test_clips.\n",
      plan.settings.talkers[0].name, plan.settings.talkers[1].name, 100 * accuracy, clips);
}

}  // namespace

void gather(const std::vector<Plan>& plans, const Workspace& workspace, store::Writer& results,
            std::ostream& summary) {
  const Settings& settings = plans[0].settings;
  ResultGroup group("/attention/", plans, results);
  results.attribute("/attention", "precision",
                    std::string(plans[0].precision == nn::Precision::kBf16 ? "bf16" : "fp32"));
  if (settings.unattended.size() == 1)
    results.attribute("/attention", "unattended_gain",
                      kUnattendedNames[fmt::underlying(settings.unattended[0])]);
  if (settings.feature_phase.steps > 0) group.index_scale("feature_step", settings.feature_phase.steps);
  write_talkers(plans, workspace, group, results);
  for (int64_t pair = 0; pair < std::ssize(plans); ++pair) {
    const Plan& plan = plans[pair];
    if (workspace.finished(plan.baselines))
      write_baselines(workspace.read(plan.baselines), {{"pair", pair}}, group);
    if (!workspace.finished(plan.features)) continue;
    const store::Reader features = workspace.read(plan.features);
    write_features(features, {{"pair", pair}}, group);
    flag_chance(plan, features.attribute<double>("/", "accuracy"), summary);
  }
  group.write();

  AmiTable table;
  for (size_t variant = 0; variant < settings.variants.size(); ++variant)
    write_variant(plans, variant, workspace, results, table);
  summary << table.text(trial_count(plans));
}

}  // namespace cocktail::attention
