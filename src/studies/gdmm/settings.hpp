#pragma once

#include <limits>

#include "config/section.hpp"
#include "studies/gdmm/problem.hpp"

namespace cocktail::gdmm {

/// One repeat at one point takes milliseconds, so a task holds this many.
constexpr int64_t kRepeatsPerTask = 10;

/// The sweep's `gdmm` section.
struct Settings : config::Section {
  std::vector<double> mixing_fractions = numbers("mixing_fraction", {0, 1}, "{from: 0, to: 0.2, step: 0.02}");
  /// Gains shrink as β², and would be lost in rounding below this range.
  double beta = number("beta", {0.01, 10}, 0.2, {"score"});
  double gamma = number("gamma", {0, std::numeric_limits<double>::infinity()}, 0.33, {"score"});
  double rotation_deg = number("rotation_deg", {-180, 180}, 22, {"fit"});
  /// Unmixed rows are the same in every mode, so the modes share that task.
  MixingMode mixing_mode = choice_as<MixingMode>("mixing_mode", kMixingModeNames, "all", {"mixed score"});
  std::string noise_features = choice("noise_features", {"independent", "copies"}, "independent", {"fit"});
  int64_t repeats = count("repeats", {1, 1000}, 10);
  int64_t training_rows = integer("training_rows", {100, 20'000}, 2000, {"fit"});
  int64_t test_rows = integer("test_rows", {100, 100'000}, 10'000, {"fit"});
  int64_t nodes = integer("nodes", {4, 128}, 32, {"score"});
};

/// Also refuses a grid that is too large.
Settings read_settings(const config::Setting& section, config::Grid& grid);

}  // namespace cocktail::gdmm
