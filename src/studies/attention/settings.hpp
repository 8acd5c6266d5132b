#pragma once

#include <array>
#include <optional>

#include "config/section.hpp"
#include "models/description.hpp"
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

/// Some of a corpus's talkers: those in these folders, or so many of the training talkers.
struct TalkerGroup {
  /// "attention.corpus.test", for messages.
  std::string key;
  std::vector<std::filesystem::path> folders;
  int64_t count = 0;
};

struct CorpusSettings {
  TalkerGroup train;
  TalkerGroup validation;
  TalkerGroup test;
  std::optional<std::filesystem::path> sex;
  std::array<double, 2> trim_s{};
};

/// A model file of `attention.networks`.
struct SavedNetwork {
  std::filesystem::path path;
  models::Description description;
  /// Its place in Settings::variants, and among the files of that variant.
  size_t variant;
  int64_t repeat;
};

/// What masks a target, in tests on a corpus.
struct Scene {
  enum class Maskers : uint8_t { kAnyone, kSameSex, kDifferentSex, kNoise, kRecordings };

  std::string name;
  Maskers maskers;
  /// How many at once.
  size_t count = 1;
  std::filesystem::path recordings;
};

/// The three phases of training are the tasks "features" (for a corpus, "voice-encoder"), "clean" and
/// "mixture". The other tags count only where they apply: "muon" in the last two phases, "speeds" in all
/// phases of a corpus, and the rest in the last phase, if it has validation trials, uncued examples, a
/// corpus, or that kind of cue.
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
  double uncued = number("uncued", {0, 0.9}, 0, {"uncued"});
  std::vector<double> speeds = numbers("speeds", {0.7, 1.4}, "[0.9, 1, 1.1]", {"speeds"});
  double min_tmr_db = number("min_tmr_db", {-30, 30}, -5, {"corpus"});
  double max_tmr_db = number("max_tmr_db", {-30, 30}, 5, {"corpus"});
  double further_talkers = number("further_talkers", {0, 1}, 0, {"corpus"});
  double noise = number("noise", {0, 1}, 0, {"corpus"});
  double colouring_db = number("colouring_db", {0, 20}, 3, {"corpus", "voice-encoder"});
  int64_t cue_steps = integer("cue_steps", {0, kMaxSteps}, 1000, {"voice-encoder"});
  double cue_learning_rate = number("cue_learning_rate", kRates, 2e-4, {"embedding"});
  double naming_weight = number("naming_weight", {0, 100}, 0.01, {"embedding"});
  double gate_learning_rate = number("gate_learning_rate", kRates, 5e-4, {"embedding"});
  double activity_learning_rate = number("activity_learning_rate", kRates, 0.02, {"activity"});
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
  Keys own_forms = others({"talkers", "corpus", "pairs", "enrolment", "trim_s", "variants", "stages",
                           "conditions", "unattended", "tmr_db", "profile_steps", "scenes", "networks"});

  /// Either these or a corpus.
  std::vector<Pair> pairs;
  std::optional<CorpusSettings> corpus;
  std::vector<models::Variant> variants;
  /// If there are any, they are tested and nothing is trained.
  std::vector<SavedNetwork> saved;
  ConditionFamilies conditions;
  std::vector<Scene> scenes;
  std::vector<models::Unattended> unattended;
  std::vector<TargetToMasker> ratios_db;
  /// Steps of phase 3, before its last, after which the single stages are evaluated too.
  std::set<int64_t> profile_steps;
};

Settings read_settings(const config::Setting& section, config::Grid& grid);

}  // namespace cocktail::attention
