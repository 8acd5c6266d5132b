#include "studies/masking/study.hpp"

#include "studies/masking/answers/answer_tasks.hpp"
#include "studies/masking/power/power.hpp"
#include "studies/masking/summary.hpp"

namespace cocktail::masking {
namespace {

class MaskingStudy : public engine::Study {
 public:
  MaskingStudy(Settings settings, RandomKey key) : settings_(std::move(settings)), key_(key) {}

  void plan(engine::Planner& planner) override {
    const auto key_for = [&](const std::string& part) {
      return settings_.simulation ? settings_.simulation->key_for(part) : Fingerprint();
    };
    design_ = planner.once("masking design", key_for("design"),
                           [&] { return prepare_design(planner, settings_, key_); });
    planner.publish(kGroup, describe(*design_, settings_));
    plan_answers(planner, *design_, plan_masks(planner, *design_, settings_, key_), settings_, key_);
    if (!settings_.power || !settings_.simulation) return;
    const PowerSettings& power = *settings_.power;
    const SimulationSettings& simulation = *settings_.simulation;
    pool_ = planner.once("masking pool", key_for("pool"),
                         [&] { return prepare_pool(*design_, settings_, power, simulation, key_); });
    plan_power(planner, *pool_, settings_, power, simulation, key_);
  }

  void summarise(const std::string& group, const store::Dataset& results, std::ostream& out) const override {
    if (group == kGroup && results.has("heard")) summarise_tests(*design_, settings_, results, out);
    if (group == kPowerGroup && results.has("power")) summarise_power(results, out);
  }

 private:
  Settings settings_;
  RandomKey key_;
  std::shared_ptr<const Design> design_;
  std::shared_ptr<const Design> pool_;
};

}  // namespace

std::unique_ptr<engine::Study> make(const config::Setting& section, config::Grid& grid, RandomKey key) {
  // The dimensions and datasets, but for those with a prefix such as word_, search_ or p_.
  grid.reserve({"measure",       "channels",  "window_ms",   "lc_db",     "word",       "foil",
                "listening",     "attended",  "listener",    "contrast",  "step",       "permutation",
                "signal",        "story",     "time",        "frequency", "overlap",    "heard",
                "score",         "stratum",   "correlation", "shuffles",  "difference", "ticks",
                "presentations", "predictor", "sheet",       "answer",    "detail"});
  // xarray demands that a subgroup's scale agree with its parent's of the same name.
  if (section["power"].given()) grid.reserve({"test", "slope", "words", "listeners", "power"});
  return std::make_unique<MaskingStudy>(Settings::read(section, grid), key);
}

}  // namespace cocktail::masking
