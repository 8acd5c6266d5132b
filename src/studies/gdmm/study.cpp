#include "studies/gdmm/study.hpp"

#include <fmt/ostream.h>

#include <algorithm>

#include "studies/gdmm/sizes.hpp"
#include "studies/gdmm/tasks.hpp"

namespace cocktail::gdmm {
namespace {

const std::vector<std::string> kAttentionNames = {"strong", "weak"};

class GdmmStudy : public engine::Study {
 public:
  GdmmStudy(Settings settings, RandomKey key) : settings_(std::move(settings)), key_(key) {}

  void plan(engine::Planner& planner) override {
    planner.publish("/gdmm", description());
    for (int64_t first = 0; first < settings_.repeats; first += kRepeatsPerTask) {
      const Block block{key_, first, std::min(kRepeatsPerTask, settings_.repeats - first)};
      const engine::TaskId fit = planner.add(fit_task(settings_, block));
      // The relative error needs the baseline, whether or not the grid has it.
      const engine::TaskId baseline = planner.add(score_task(settings_, block, 0, fit, {}));
      for (size_t index = 0; index < settings_.mixing_fractions.size(); ++index) {
        const double fraction = settings_.mixing_fractions[index];
        planner.publish(
            "/gdmm",
            fraction == 0 ? baseline : planner.add(score_task(settings_, block, fraction, fit, baseline)),
            {.offsets = {{"repeat", first}, {"mixing_fraction", index}}});
      }
    }
  }

  void summarise(const std::string&, const store::Dataset& results, std::ostream& out) const override {
    for (size_t attention = 0; attention < kAttentions && results.has("error"); ++attention) {
      const auto last = [&](const std::string& name) {
        return results.mean(
            name, {{"attention", attention}, {"mixing_fraction", settings_.mixing_fractions.size() - 1}});
      };
      if (std::isnan(last("relative_error"))) continue;
      fmt::print(
          out,
          "gdmm: {} attention has error {:.3f} unmixed and {:.3f} at {}, a relative excess error of {:.3f}\n",
          kAttentionNames[attention], last("baseline_error"), last("error"),
          settings_.mixing_fractions.back(), last("relative_error"));
    }
  }

 private:
  store::Dataset description() const {
    return store::Dataset()
        .scale("attention", kAttentionNames)
        .index_scale("repeat", settings_.repeats)
        .scale("mixing_fraction", settings_.mixing_fractions)
        .scale("beta", std::array{settings_.beta})
        .scale("gamma", std::array{settings_.gamma}, "1/nat")
        .scale("rotation_deg", std::array{settings_.rotation_deg}, "degree")
        .scale("mixing_mode", std::array{kMixingModeNames[fmt::underlying(settings_.mixing_mode)]})
        .attribute("noise_features", settings_.noise_features);
  }

  Settings settings_;
  RandomKey key_;
};

}  // namespace

std::unique_ptr<engine::Study> make(const config::Setting& section, config::Grid& grid, RandomKey key) {
  return std::make_unique<GdmmStudy>(read_settings(section, grid), key);
}

}  // namespace cocktail::gdmm
