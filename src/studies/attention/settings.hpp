#pragma once

#include <array>
#include <optional>

#include "config/setting.hpp"
#include "models/variant.hpp"
#include "nn/precision.hpp"
#include "studies/attention/conditions.hpp"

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

enum class Schedule { kConstant, kOneCycle, kTrapezoid };
inline const std::vector<std::string> kScheduleNames = {"constant", "one_cycle", "trapezoid"};

struct PhaseSettings {
  int64_t steps;
  int64_t batch;
  double learning_rate;
  Schedule schedule;
  /// Empty if Adam trains everything.
  std::optional<double> muon_learning_rate;
};

/// The target's RMS level over the masker's, in dB. Without one, both are mixed at a peak of 1, as in
/// training.
using TargetToMasker = std::optional<double>;

/// The study of one pair of talkers.
struct Settings {
  /// "ben+anna", or empty if the sweep has no `pairs`.
  std::string pair;
  std::array<TalkerSettings, 2> talkers;
  std::vector<models::Variant> variants;
  ConditionFamilies conditions;
  std::vector<models::Unattended> unattended;
  std::vector<TargetToMasker> ratios_db;
  /// Steps of phase 3, before its last, after which the single stages are evaluated too.
  std::set<int64_t> profile_steps;
  bool selectivity;
  int64_t repeats;
  models::FeatureNetSize feature_net;
  PhaseSettings feature_phase;
  PhaseSettings clean_phase;
  PhaseSettings mixture_phase;
  /// Empty for `auto`.
  std::optional<nn::Precision> precision;
  std::optional<int64_t> test_clips;
};

/// One for each pair. They differ only in their talkers.
std::vector<Settings> read_settings(const config::Setting& section);

}  // namespace cocktail::attention
