#pragma once

#include <array>
#include <optional>

#include "config/setting.hpp"
#include "nn/precision.hpp"
#include "studies/attention/conditions.hpp"
#include "studies/attention/variant.hpp"

namespace cocktail::attention {

inline const std::array<std::string, 2> kTalkerNames = {"sp1", "sp2"};

struct TalkerSettings {
  /// "attention.talkers.sp1", for messages.
  std::string name;
  /// Files and folders of recordings or, with a voice, the one text that it speaks.
  std::vector<std::filesystem::path> paths;
  std::string voice;
  std::optional<std::filesystem::path> enrolment;
  /// Cut from the start and the end of each recording.
  std::array<double, 2> trim_s{};
};

struct PhaseSettings {
  int64_t steps;
  int64_t batch;
  double learning_rate;
  /// Otherwise the rate is constant.
  bool one_cycle;
};

struct FeatureNetSize {
  int64_t hidden;
  int64_t layers;
};

struct Settings {
  std::array<TalkerSettings, 2> talkers;
  std::vector<Variant> variants;
  ConditionFamilies conditions;
  int64_t repeats;
  FeatureNetSize feature_net;
  PhaseSettings feature_phase;
  PhaseSettings clean_phase;
  PhaseSettings mixture_phase;
  /// Empty for `auto`.
  std::optional<nn::Precision> precision;
  std::optional<int64_t> test_clips;
};

Settings read_settings(const config::Setting& section);

}  // namespace cocktail::attention
