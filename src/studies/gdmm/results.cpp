#include "studies/gdmm/results.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace cocktail::gdmm {
namespace {

constexpr double kChance = 0.5;
const std::vector<std::string> kAttentionNames = {"strong", "weak"};

/// Writes every scale, and returns the optional axes that have more than one value.
std::vector<std::string> write_scales(const Settings& settings, store::Writer& results) {
  results.scale("/gdmm/attention", kAttentionNames);
  results.index_scale("/gdmm/repeat", settings.repeats);
  results.scale("/gdmm/mixing_fraction", settings.mixing_fractions);

  std::vector<std::string> swept;
  const auto optional = [&](const std::string& name, const auto& values, const std::string& units) {
    results.scale("/gdmm/" + name, values, units);
    if (values.size() > 1) swept.push_back(name);
  };
  std::vector<std::string> modes;
  modes.reserve(settings.modes.size());
  for (const MixingMode mode : settings.modes) modes.push_back(kMixingModeNames[static_cast<int>(mode)]);
  optional("beta", settings.betas, "");
  optional("gamma", settings.gammas, "1/nat");
  optional("rotation_deg", settings.rotations_deg, "degree");
  optional("mixing_mode", modes, "");
  return swept;
}

/// R(f) = (E(f) − E(0)) / (chance − E(0)), which is undefined unless the baseline beats chance.
std::vector<double> relative_errors(const Scores& scores, size_t fractions, size_t curves) {
  std::vector<double> relative(scores.error.size(), std::numeric_limits<double>::quiet_NaN());
  for (size_t i = 0; i < relative.size(); ++i) {
    const double baseline = scores.baseline_error[i / (fractions * curves) * curves + i % curves];
    if (baseline < kChance) relative[i] = (scores.error[i] - baseline) / (kChance - baseline);
  }
  return relative;
}

/// One attention's mean over repeats, at the last point of the other axes.
double last_mean(const std::vector<double>& values, int attention, int64_t repeats) {
  const size_t stride = values.size() / (kAttentions * repeats);
  double sum = 0;
  for (int64_t repeat = 0; repeat < repeats; ++repeat)
    sum += values[(attention * repeats + repeat + 1) * stride - 1];
  return sum / repeats;
}

}  // namespace

void write_results(const Settings& settings, const Scores& scores, store::Writer& results,
                   std::ostream& summary) {
  const std::vector<std::string> swept = write_scales(settings, results);
  const auto write = [&](const std::string& name, const auto& values, std::vector<std::string> dimensions) {
    dimensions.insert(dimensions.end(), swept.begin(), swept.end());
    results.labelled("/gdmm/" + name, values, dimensions);
  };
  const size_t curves = settings.curves().size();
  const std::vector<double> relative = relative_errors(scores, settings.mixing_fractions.size(), curves);
  const std::vector<std::string> dimensions = {"attention", "repeat", "mixing_fraction"};
  write("error", scores.error, dimensions);
  write("relative_error", relative, dimensions);
  write("signal_choice", scores.signal_choice, dimensions);
  write("baseline_error", scores.baseline_error, {"attention", "repeat"});
  results.attribute("/gdmm", "noise_features", std::string(settings.noisy_copies ? "copies" : "independent"));

  if (curves > 1) {
    summary << fmt::format("gdmm: {} confounder curves are in /gdmm/error\n", curves);
    return;
  }
  for (int a = 0; a < kAttentions; ++a) {
    const double excess = last_mean(relative, a, settings.repeats);
    if (std::isnan(excess)) continue;
    summary << fmt::format(
        "gdmm: {} attention has error {:.3f} unmixed and {:.3f} at {}, a relative excess error of {:.3f}\n",
        kAttentionNames[a], last_mean(scores.baseline_error, a, settings.repeats),
        last_mean(scores.error, a, settings.repeats), settings.mixing_fractions.back(), excess);
  }
}

}  // namespace cocktail::gdmm
