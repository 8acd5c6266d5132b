#pragma once

#include <array>
#include <optional>

#include "config/section.hpp"
#include "models/variant.hpp"
#include "studies/attention/evaluation/conditions.hpp"
#include "studies/attention/training/schedule.hpp"

namespace cocktail::attention {

inline const std::array<std::string, 2> kTalkerNames = {"sp1", "sp2"};

inline constexpr int64_t kPaperTestClips = 240;

struct TalkerSettings {
  /// "attention.talkers.sp1", for messages.
  std::string key;
  /// "sp1".
  std::string name;
  /// Files and folders of recordings or, with a voice, the one text that it speaks.
  std::vector<std::filesystem::path> paths;
  std::string voice;
  std::optional<std::filesystem::path> enrolment;
  /// Cut from the start and the end of each recording.
  std::array<double, 2> trim_s{};
};

struct Pair {
  /// "ben+anna", or empty if the sweep has no `pairs`.
  std::string name;
  std::array<TalkerSettings, 2> talkers;
};

/// The three phases of training are the tasks "features", "clean" and "mixture". What is declared for "muon"
/// counts in the last two if they use it, and what is declared for "validation" in the last if it has clips
/// for that.
struct TrainingSettings : config::Section {
  static constexpr int64_t kMaxSteps = 1'000'000;
  static constexpr config::Range<double> kRates{1e-8, 1};
  static constexpr double kMuonLearningRate = 0.02;

  int64_t batch = integer("batch", {1, 256}, 10, {"clean", "mixture"});
  int64_t clean_steps = integer("clean_steps", {0, kMaxSteps}, 6480, {"clean", "mixture"});
  int64_t mixture_steps = integer("mixture_steps", {0, kMaxSteps}, 6480, {"mixture"});
  double learning_rate = number("learning_rate", kRates, 3e-3, {"clean", "mixture"});
  std::string optimiser = choice("optimiser", {"adam", "muon"}, "adam", {"clean", "mixture"});
  double muon_learning_rate = number("muon_learning_rate", kRates, kMuonLearningRate, {"muon"});
  Schedule schedule = choice_as<Schedule>("schedule", kScheduleNames, "one_cycle", {"clean", "mixture"});
  int64_t feature_steps = integer("feature_steps", {0, kMaxSteps}, 100, {"features"});
  int64_t feature_batch = integer("feature_batch", {2, 256}, 10, {"features"});
  double feature_learning_rate = number("feature_learning_rate", kRates, 1e-4, {"features"});
  int64_t validations = count("validations", {1, 1000}, 10, {"validation"});
  /// The keys hold what `auto` comes to.
  std::string precision = choice("precision", {"auto", "fp32", "bf16"}, "auto");
};

struct FeatureNetSettings : config::Section {
  int64_t hidden = integer("hidden", {1, 4096}, 768, {"features"});
  int64_t layers = integer("layers", {1, 8}, 3, {"features"});
};

/// The target's RMS level over the masker's, in dB. Without one, both are mixed at a peak of 1, as in
/// training.
using TargetToMasker = std::optional<double>;

/// The sweep's `attention` section.
struct Settings : config::Section {
  int64_t repeats = count("repeats", {1, 1000}, 1);
  std::optional<int64_t> test_clips = optional_integer("test_clips", {1, 100'000});
  int64_t validation_clips = integer("validation_clips", {0, 100'000}, 0);
  bool selectivity = flag("selectivity", false);
  FeatureNetSettings feature_net = section<FeatureNetSettings>("feature_net");
  TrainingSettings training = section<TrainingSettings>("training");
  /// read_settings() fills the members below from these.
  Keys own_forms = others({"talkers", "pairs", "enrolment", "trim_s", "variants", "stages", "conditions",
                           "unattended", "tmr_db", "profile_steps"});

  std::vector<Pair> pairs;
  std::vector<models::Variant> variants;
  ConditionFamilies conditions;
  std::vector<models::Unattended> unattended;
  std::vector<TargetToMasker> ratios_db;
  /// Steps of phase 3, before its last, after which the single stages are evaluated too.
  std::set<int64_t> profile_steps;
};

Settings read_settings(const config::Setting& section, config::Grid& grid);

}  // namespace cocktail::attention
