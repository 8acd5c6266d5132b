#include "studies/masking/study.hpp"

#include "studies/masking/power/power.hpp"
#include "studies/masking/results.hpp"

namespace cocktail::masking {
namespace {

class MaskingStudy : public engine::Study {
 public:
  MaskingStudy(const config::Setting& section, RandomKey key) : plan_{read_settings(section), key} {}

  void plan(engine::Planner& planner) override {
    plan_.design = prepare_design(planner, plan_.settings, plan_.key);
    plan_.masks = plan_masks(planner, plan_.design, plan_.settings, plan_.key);
    plan_.answers = plan_answers(planner, plan_.design, plan_.masks, plan_.settings, plan_.key);
    if (const Settings& settings = plan_.settings; settings.power && settings.simulation) {
      power_.emplace(planner, plan_.design, settings, *settings.power, *settings.simulation, plan_.key);
    }
  }

  void gather(const engine::Workspace& workspace, store::Writer& results,
              std::ostream& summary) const override {
    gather_words(plan_, workspace, results);
    gather_answers(plan_, workspace, results, summary);
    if (power_) power_->gather(workspace, results, summary);
  }

 private:
  Plan plan_;
  std::optional<PowerPlan> power_;
};

}  // namespace

std::unique_ptr<engine::Study> make(const config::Setting& section, RandomKey key) {
  return std::make_unique<MaskingStudy>(section, key);
}

}  // namespace cocktail::masking
