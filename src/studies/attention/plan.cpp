#include "studies/attention/plan.hpp"

#include <fmt/ranges.h>

#include "models/front_end.hpp"
#include "studies/attention/corpus/many_talkers.hpp"
#include "studies/attention/corpus/pair.hpp"
#include "studies/attention/description.hpp"
#include "studies/attention/separation/model_choice.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

using engine::Place;
using engine::TaskId;

/// Rough ratios, for scheduling.
constexpr double kStepsPerForward = 3;
constexpr double kGpuSpeedUp = 100;

constexpr size_t kTrialsPerTask = 20;

nn::Precision precision_of(const Settings& settings, const engine::Planner& planner) {
  const std::string& asked = settings.training.precision;
  return asked == "bf16" || (asked == "auto" && planner.has_gpu()) ? nn::Precision::kBf16
                                                                   : nn::Precision::kFp32;
}

std::string name_of(nn::Precision precision) { return precision == nn::Precision::kBf16 ? "bf16" : "fp32"; }

/// Declared settings as a model file lists them: once each, by the last part of their keys.
models::TrainingSettings recorded(const Fingerprint& settings) {
  std::map<std::string, std::string> values;
  for (const auto& [key, value] : settings.entries()) values[key.substr(key.rfind('.') + 1)] = value;
  return {values.begin(), values.end()};
}

/// Plans the tasks of a corpus, or of one pair of talkers. All pairs share one key, so that each gives what
/// it would in a sweep of its own.
class MaterialPlanner {
 public:
  MaterialPlanner(const Settings& settings, size_t pair, RandomKey key, engine::Planner& planner)
      : settings_(settings),
        key_(key),
        planner_(planner),
        material_(settings.corpus ? corpus_material(settings, key, planner)
                                  : pair_material(settings, settings.pairs[pair], key, planner)),
        precision_(precision_of(settings, planner)) {
    if (settings.corpus || settings.pairs[pair].name.empty()) return;
    folder_ = settings.pairs[pair].name + "/";
    pair_place_.emplace("pair", pair);
  }

  const Material& material() const { return material_; }

  void plan() const {
    publish(kGroup, material_.description);
    const Inputs first_phase = split_ ? plan_features(*split_) : plan_voice_encoder();
    publish(kGroup, add_baseline("baselines", {}, BaselineTask{trials_, settings_.ratios_db}));
    if (split_)
      publish(kGroup, add_baseline("fixed-gain", with_split({}),
                                   FixedGainTask{*split_, trials_, settings_.ratios_db}));
    for (const models::Variant& variant : settings_.variants) {
      for (int64_t repeat = 0; repeat < settings_.repeats; ++repeat)
        plan_network(variant, repeat, variant.cue == models::Cue::kActivity ? Inputs() : first_phase);
    }
  }

 private:
  using Inputs = decltype(engine::Task::inputs);

  /// One training seed of one variant.
  struct Network {
    const models::Variant& variant;
    int64_t repeat;
    std::string name;
    TaskId task = 0;
  };

  void publish(const std::string& group, std::variant<TaskId, store::Dataset> source,
               Place place = {}) const {
    if (pair_place_) place.added.push_back(*pair_place_);
    planner_.publish(group, std::move(source), std::move(place));
  }

  void publish(const Network& network, TaskId task, Place place = {}) const {
    place.offsets["repeat"] = network.repeat;
    publish(kGroup + "/" + network.variant.name(), task, std::move(place));
  }

  Fingerprint with_split(Fingerprint settings) const {
    if (!split_) return settings;
    return settings.add("attention.test_clips", split_->test)
        .add("attention.validation_clips", split_->validation);
  }

  Inputs plan_features(const speech::Split& split) const {
    const int64_t hidden = settings_.feature_net.hidden;
    const int64_t weights =
        4 * hidden * (models::kMelBands + (2 * settings_.feature_net.layers - 1) * hidden);
    const int64_t examples = settings_.training.feature_steps * settings_.training.feature_batch;
    const Fingerprint declared = with_split(settings_.key_for("features"));
    const RandomKey key = key_.child("features");
    // LibTorch's LSTM rounds differently on different numbers of threads, so it gets one.
    const TaskId task =
        add({.name = "features",
             .kind = "features",
             .settings = Fingerprint(declared).add("seed", key.value()),
             .inputs = {{"corpus", without_validation()}},
             .expected_seconds = 1 + static_cast<double>(examples) * static_cast<double>(weights) * 1e-8,
             .run = FeatureTask{settings_, split, key, recorded(declared)}});
    publish(kGroup, task);
    planner_.publish_weights(folder_ + kFeatureNetName, task);
    return {{"features", {task}}};
  }

  Inputs plan_voice_encoder() const {
    const int64_t steps = settings_.training.cue_steps;
    if (steps == 0 ||
        std::ranges::count(settings_.variants, models::Cue::kEmbedding, &models::Variant::cue) == 0)
      return {};
    const RandomKey key = key_.child("voice-encoder");
    const TaskId task =
        add({.name = "voice encoder",
             .kind = "voice-encoder",
             .settings = settings_.key_for("voice-encoder")
                             .add(settings_.key_for("speeds"))
                             .add("attention.training.precision", name_of(precision_))
                             .add("seed", key.value()),
             .inputs = {{"corpus", without_validation()}},
             .expected_seconds = 0.2 + 0.07 * static_cast<double>(steps),
             .resource = engine::Resource::kSpareCores,
             .run = VoiceEncoderTask{settings_, material_.talkers.names.size(), precision_, key}});
    publish(kGroup, task);
    return {{"voice-encoder", {task}}};
  }

  std::vector<TaskId> without_validation() const {
    return {material_.training_inputs.begin(),
            material_.training_inputs.begin() + std::ssize(material_.talkers.names)};
  }

  TaskId add_baseline(const std::string& kind, Fingerprint settings,
                      std::function<void(engine::TaskContext&)> run) const {
    settings.add("trials", trials_.hash());
    for (const TargetToMasker ratio : settings_.ratios_db) {
      if (ratio) settings.add("attention.tmr_db", *ratio);
    }
    return planner_.add({.name = "attention/" + folder_ + kind,
                         .kind = kind,
                         .settings = settings,
                         .inputs = {{"corpus", material_.test_inputs}},
                         .expected_seconds = 0.5,
                         .run = std::move(run)});
  }

  void plan_network(const models::Variant& variant, int64_t repeat, Inputs first_phase) const {
    Network network{variant, repeat,
                    variant.name() + (settings_.repeats > 1 ? fmt::format("/{}", repeat) : "")};
    engine::Task mixture = training(network, true);
    mixture.inputs.merge(first_phase);
    if (settings_.training.clean_steps > 0) {
      mixture.inputs["clean"] = {add(training(network, false))};
      publish(network, mixture.inputs["clean"][0]);
    }
    network.task = add(std::move(mixture));
    publish(network, network.task);
    planner_.publish_weights(folder_ + variant.name() + (repeat == 0 ? "" : fmt::format("-repeat{}", repeat)),
                             network.task);

    publish(network,
            add_test(network, "separation", "separation", {}, 2, SeparationTask{{trials_, precision_}}));
    if (repeat == 0) {
      Fingerprint ways;
      for (const models::Unattended way : settings_.unattended)
        ways.add("attention.unattended", kUnattendedNames[fmt::underlying(way)]);
      publish(network, add_test(network, "example", "example", ways, 6,
                                ExampleTask{{trials_.rows(0, 1), precision_}, settings_.unattended}));
    }
    for (size_t first = 0; first < trials_.size(); first += kTrialsPerTask) plan_block(network, first);
  }

  /// Phase 2 or 3, without the earlier phases as inputs. What a phase does not use stays out of its key, so
  /// controls of the gates share their clean phase.
  engine::Task training(const Network& network, bool on_mixtures) const {
    const models::Variant& variant = network.variant;
    const models::Controls& controls = variant.controls;
    const std::string kind = on_mixtures ? "mixture" : "clean";
    // Controls start from the same weights and meet the same batches as the plain network.
    const RandomKey key = key_.child(variant.base_name(), network.repeat);
    Fingerprint declared = settings_.key_for(kind).add("attention.training.precision", name_of(precision_));
    if (settings_.training.optimiser == "muon") declared.add(settings_.key_for("muon"));
    if (!split_) declared.add(settings_.key_for("speeds"));
    for (const auto& [tag, applies] : {std::pair{"validation", material_.validation.size() > 0},
                                       {"uncued", settings_.training.uncued > 0},
                                       {"corpus", !split_},
                                       {"voice-encoder", variant.cue == models::Cue::kEmbedding},
                                       {"embedding", variant.cue == models::Cue::kEmbedding},
                                       {"activity", variant.cue == models::Cue::kActivity}}) {
      if (on_mixtures && applies) declared.add(settings_.key_for(tag));
    }

    Fingerprint settings = with_split(declared).add("seed", key.value());
    settings.add("stages", variant.stage_table())
        .add("k", variant.k)
        .add("m", variant.m)
        .add("skips", controls.skips);
    speech::MixtureTable validation{trials_.sources};
    if (on_mixtures) {
      settings.add("frozen", controls.frozen).add("channel_gates", controls.channel_gates);
      settings.add("gateless", controls.gateless).add("attention.profile_steps", settings_.profile_steps);
      validation = material_.validation;
      if (!split_)
        settings.add("validation trials", validation.hash())
            .add("talkers", hash_bytes(fmt::to_string(material_.talkers.names)));
    }
    const int64_t steps = on_mixtures ? settings_.training.mixture_steps : settings_.training.clean_steps;
    return {.name = network.name + "/" + kind,
            .kind = kind,
            .settings = settings,
            .inputs = {{"corpus", on_mixtures ? material_.training_inputs : without_validation()}},
            .expected_seconds = 0.2 + static_cast<double>(steps * settings_.training.batch) *
                                          kStepsPerForward * variant.forward_seconds(),
            .resource = engine::Resource::kSpareCores,
            .run = TrainingTask{settings_, variant, on_mixtures, material_.talkers, validation, precision_,
                                key, recorded(declared)},
            .family = variant.base_name()};
  }

  /// The tests of a block of trials.
  void plan_block(const Network& network, size_t first) const {
    const Test test{trials_.rows(first, kTrialsPerTask), precision_};
    const std::string label = fmt::format("trials {}-{}", first, first + test.trials.size() - 1);
    const Place block{.offsets = {{"trial", first}}};
    if (settings_.selectivity)
      publish(network,
              add_test(network, "selectivity", "selectivity of " + label, {}, 6, SelectivityTask{test}),
              block);
    for (size_t way = 0; way < settings_.unattended.size(); ++way) {
      const models::Unattended unattended = settings_.unattended[way];
      const std::string gains = unattended == models::Unattended::kMean ? " with mean gains" : "";
      Place place = block;
      if (settings_.unattended.size() > 1) place.added.emplace_back("unattended", way);
      plan_evaluations(network, label, gains,
                       {test,
                        make_conditions(network.variant.has_gate(), settings_.conditions),
                        unattended,
                        {},
                        settings_.conditions.subsets},
                       place);
      if (!settings_.profile_steps.empty())
        plan_profile(network, label + gains, {test, profile_conditions(network.variant), unattended}, place);
    }
  }

  void plan_evaluations(const Network& network, const std::string& label, const std::string& gains,
                        EvaluationTask task, const Place& block) const {
    for (size_t ratio = 0; ratio < settings_.ratios_db.size(); ++ratio) {
      Fingerprint settings = describe(task.conditions, task.unattended).add("shapley", task.with_shapley);
      std::string level;
      Place place = block;
      task.ratio_db = settings_.ratios_db[ratio];
      if (task.ratio_db) {
        settings.add("attention.tmr_db", *task.ratio_db);
        level = fmt::format(" at {} dB", *task.ratio_db);
        place.added.emplace_back("tmr_db", ratio);
      }
      publish(network,
              add_test(network, "evaluation", fmt::format("{}{}{}", label, level, gains), settings,
                       1.5 * task.conditions.size(), task),
              place);
    }
  }

  /// Each snapshot, and then the final weights.
  void plan_profile(const Network& network, const std::string& label, ProfileTask task, Place place) const {
    std::vector<std::optional<int64_t>> steps(settings_.profile_steps.begin(), settings_.profile_steps.end());
    steps.emplace_back();
    for (size_t i = 0; i < steps.size(); ++i) {
      place.offsets["profile_step"] = i;
      task.step = steps[i];
      const int64_t step = steps[i].value_or(settings_.training.mixture_steps);
      publish(network,
              add_test(network, "profile", fmt::format("step {} {}", step, label),
                       describe(task.conditions, task.unattended).add("step", step),
                       1.5 * task.conditions.size(), task),
              place);
    }
  }

  static Fingerprint describe(const std::vector<Condition>& conditions, models::Unattended unattended) {
    return Fingerprint()
        .add("attention.conditions", gated_stages(conditions))
        .add("attention.unattended", kUnattendedNames[fmt::underlying(unattended)]);
  }

  /// `passes` is roughly how many forward passes a trial costs.
  template <class Run>
  TaskId add_test(const Network& network, const std::string& kind, const std::string& label,
                  Fingerprint settings, double passes, const Run& run) const {
    return add({.name = network.name + "/" + label,
                .kind = kind,
                .settings = settings.add("trials", run.test.trials.hash()),
                .inputs = {{"corpus", material_.test_inputs}, {"network", {network.task}}},
                .expected_seconds = 0.05 + passes * static_cast<double>(run.test.trials.size()) *
                                               network.variant.forward_seconds(),
                .run = run,
                .family = network.variant.base_name()});
  }

  /// Adds a task that runs a network, described as for a CPU.
  TaskId add(engine::Task task) const {
    task.name = "attention/" + folder_ + task.name;
    if (planner_.has_gpu()) {
      task.resource = engine::Resource::kGpu;
      task.expected_seconds = 0.2 + task.expected_seconds / kGpuSpeedUp;
    }
    return planner_.add(std::move(task));
  }

  const Settings& settings_;
  RandomKey key_;
  engine::Planner& planner_;
  Material material_;
  const std::optional<speech::Split>& split_ = material_.talkers.split;
  const speech::MixtureTable& trials_ = material_.trials;
  /// "ben+anna/", if the sweep has `pairs`.
  std::string folder_;
  nn::Precision precision_;
  std::optional<std::pair<std::string, size_t>> pair_place_;
};

}  // namespace

void plan_tasks(const Settings& settings, RandomKey key, engine::Planner& planner) {
  size_t trials = 0;
  size_t validation_trials = 0;
  for (size_t pair = 0; pair < std::max<size_t>(settings.pairs.size(), 1); ++pair) {
    const MaterialPlanner own(settings, pair, key, planner);
    own.plan();
    trials = std::max(trials, own.material().trials.size());
    validation_trials = own.material().validation.size();
  }
  const store::Dataset scales = shared_scales(settings, trials);
  store::Dataset study = scales;
  study.attribute("precision", name_of(precision_of(settings, planner)))
      .attribute("validation_clips", static_cast<int64_t>(validation_trials));
  if (settings.unattended.size() == 1)
    study.attribute("unattended_gain", kUnattendedNames[fmt::underlying(settings.unattended[0])]);
  planner.publish(kGroup, study);
  for (const models::Variant& variant : settings.variants) {
    planner.publish(kGroup + "/" + variant.name(), scales);
    planner.publish(kGroup + "/" + variant.name(), describe_variant(settings, variant));
  }
}

}  // namespace cocktail::attention
