#include <fmt/ranges.h>

#include "models/front_end.hpp"
#include "studies/attention/material_plan.hpp"
#include "studies/attention/separation/model_choice.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

using engine::TaskId;

/// A rough ratio, for scheduling.
constexpr double kStepsPerForward = 3;

/// Declared settings as a model file lists them: once each, by the last part of their keys.
models::TrainingSettings recorded(const Fingerprint& settings) {
  std::map<std::string, std::string> values;
  for (const auto& [key, value] : settings.entries()) values[key.substr(key.rfind('.') + 1)] = value;
  return {values.begin(), values.end()};
}

class TrainingPlanner {
 public:
  TrainingPlanner(const MaterialPlan& plan, nn::Precision precision)
      : plan_(plan),
        precision_(precision),
        first_phase_(split_ ? plan_features(*split_) : plan_voice_encoder()) {}

  PlannedNetwork plan_network(const models::Variant& variant, int64_t repeat) const {
    PlannedNetwork network{variant, repeat,
                           variant.name() + (plan_.settings.repeats > 1 ? fmt::format("/{}", repeat) : ""),
                           precision_};
    engine::Task mixture = training(network, true);
    if (variant.cue != models::Cue::kActivity)
      mixture.inputs.insert(first_phase_.begin(), first_phase_.end());
    if (plan_.settings.training.clean_steps > 0) {
      mixture.inputs["clean"] = {plan_.add(training(network, false))};
      plan_.publish(network, mixture.inputs["clean"][0]);
    }
    network.task = plan_.add(std::move(mixture));
    plan_.publish(network, network.task);
    plan_.planner.publish_weights(
        plan_.folder + variant.name() + (repeat == 0 ? "" : fmt::format("-repeat{}", repeat)), network.task);
    return network;
  }

 private:
  using Inputs = decltype(engine::Task::inputs);

  Inputs plan_features(const speech::Split& split) const {
    const int64_t hidden = plan_.settings.feature_net.hidden;
    const int64_t weights =
        4 * hidden * (models::kMelBands + (2 * plan_.settings.feature_net.layers - 1) * hidden);
    const int64_t examples = plan_.settings.training.feature_steps * plan_.settings.training.feature_batch;
    const Fingerprint declared = plan_.with_split(plan_.settings.key_for("features"));
    const RandomKey key = plan_.key.child("features");
    // LibTorch's LSTM rounds differently on different numbers of threads, so it gets one.
    const TaskId task = plan_.add(
        {.name = "features",
         .kind = "features",
         .settings = Fingerprint(declared).add("seed", key.value()),
         .inputs = {{"corpus", without_validation()}},
         .expected_seconds = 1 + static_cast<double>(examples) * static_cast<double>(weights) * 1e-8,
         .run = FeatureTask{plan_.settings, split, key, recorded(declared)}});
    plan_.publish(kGroup, task);
    plan_.planner.publish_weights(plan_.folder + kFeatureNetName, task);
    return {{"features", {task}}};
  }

  Inputs plan_voice_encoder() const {
    const int64_t steps = plan_.settings.training.cue_steps;
    if (steps == 0 ||
        std::ranges::count(plan_.settings.variants, models::Cue::kEmbedding, &models::Variant::cue) == 0)
      return {};
    const RandomKey key = plan_.key.child("voice-encoder");
    const TaskId task = plan_.add(
        {.name = "voice encoder",
         .kind = "voice-encoder",
         .settings = plan_.settings.key_for("voice-encoder")
                         .add(plan_.settings.key_for("speeds"))
                         .add("attention.training.precision", name_of(precision_))
                         .add("seed", key.value()),
         .inputs = {{"corpus", without_validation()}},
         .expected_seconds = 0.2 + 0.07 * static_cast<double>(steps),
         .resource = engine::Resource::kSpareCores,
         .run = VoiceEncoderTask{plan_.settings, plan_.material.talkers.names.size(), precision_, key}});
    plan_.publish(kGroup, task);
    return {{"voice-encoder", {task}}};
  }

  std::vector<TaskId> without_validation() const {
    return {plan_.material.training_inputs.begin(),
            plan_.material.training_inputs.begin() + std::ssize(plan_.material.talkers.names)};
  }

  /// Phase 2 or 3, without the earlier phases as inputs. What a phase does not use stays out of its key, so
  /// controls of the gates share their clean phase.
  engine::Task training(const PlannedNetwork& network, bool on_mixtures) const {
    const models::Variant& variant = network.variant;
    const models::Controls& controls = variant.controls;
    const std::string kind = on_mixtures ? "mixture" : "clean";
    // Controls start from the same weights and meet the same batches as the plain network.
    const RandomKey key = plan_.key.child(variant.base_name(), network.repeat);
    Fingerprint declared =
        plan_.settings.key_for(kind).add("attention.training.precision", name_of(precision_));
    if (plan_.settings.training.optimiser == "muon") declared.add(plan_.settings.key_for("muon"));
    if (!split_) declared.add(plan_.settings.key_for("speeds"));
    for (const auto& [tag, applies] : {std::pair{"validation", plan_.material.validation.size() > 0},
                                       {"uncued", plan_.settings.training.uncued > 0},
                                       {"corpus", !split_},
                                       {"voice-encoder", variant.cue == models::Cue::kEmbedding},
                                       {"embedding", variant.cue == models::Cue::kEmbedding},
                                       {"activity", variant.cue == models::Cue::kActivity}}) {
      if (on_mixtures && applies) declared.add(plan_.settings.key_for(tag));
    }

    Fingerprint settings = plan_.with_split(declared).add("seed", key.value());
    settings.add("stages", variant.stage_table())
        .add("k", variant.k)
        .add("m", variant.m)
        .add("skips", controls.skips);
    speech::MixtureTable validation{plan_.material.trials.sources};
    if (on_mixtures) {
      settings.add("frozen", controls.frozen).add("channel_gates", controls.channel_gates);
      settings.add("gateless", controls.gateless)
          .add("attention.profile_steps", plan_.settings.profile_steps);
      validation = plan_.material.validation;
      if (!split_)
        settings.add("validation trials", validation.hash())
            .add("talkers", hash_bytes(fmt::to_string(plan_.material.talkers.names)));
    }
    const int64_t steps =
        on_mixtures ? plan_.settings.training.mixture_steps : plan_.settings.training.clean_steps;
    return {.name = network.name + "/" + kind,
            .kind = kind,
            .settings = settings,
            .inputs = {{"corpus", on_mixtures ? plan_.material.training_inputs : without_validation()}},
            .expected_seconds = 0.2 + static_cast<double>(steps * plan_.settings.training.batch) *
                                          kStepsPerForward * variant.forward_seconds(),
            .resource = engine::Resource::kSpareCores,
            .run = TrainingTask{plan_.settings, variant, on_mixtures, plan_.material.talkers, validation,
                                precision_, key, recorded(declared)},
            .family = variant.base_name()};
  }

  const MaterialPlan& plan_;
  const std::optional<speech::Split>& split_ = plan_.material.talkers.split;
  nn::Precision precision_;
  Inputs first_phase_;
};

}  // namespace

std::vector<PlannedNetwork> plan_training(const MaterialPlan& plan, nn::Precision precision) {
  const TrainingPlanner planner(plan, precision);
  std::vector<PlannedNetwork> networks;
  for (const models::Variant& variant : plan.settings.variants) {
    for (int64_t repeat = 0; repeat < plan.settings.repeats; ++repeat)
      networks.push_back(planner.plan_network(variant, repeat));
  }
  return networks;
}

}  // namespace cocktail::attention
