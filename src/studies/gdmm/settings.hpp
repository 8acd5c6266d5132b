#pragma once

#include <cstdint>
#include <vector>

#include "config/setting.hpp"
#include "studies/gdmm/attention.hpp"
#include "studies/gdmm/problem.hpp"

namespace cocktail::gdmm {

/// One repeat at one point takes milliseconds, so a task holds this many.
constexpr int64_t kRepeatsPerTask = 10;

/// The grid but for its mixing fractions: what one confounder curve is drawn for.
struct Curve {
  Attention weak;
  double rotation_deg;
  MixingMode mode;
};

/// The sweep's `gdmm` section.
struct Settings {
  explicit Settings(const config::Setting& section);

  /// Row-major over beta, gamma, rotation and mixing mode.
  std::vector<Curve> curves() const;

  std::vector<double> mixing_fractions;
  std::vector<double> betas;
  std::vector<double> gammas;
  std::vector<double> rotations_deg;
  std::vector<MixingMode> modes;
  bool noisy_copies;
  int64_t repeats;
  int64_t training_rows;
  int64_t test_rows;
  int64_t nodes;
};

}  // namespace cocktail::gdmm
