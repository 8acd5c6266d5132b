#include "studies/attention/study.hpp"

#include "studies/attention/description.hpp"
#include "studies/attention/plan.hpp"
#include "studies/attention/summary.hpp"

namespace cocktail::attention {
namespace {

class AttentionStudy final : public engine::Study {
 public:
  AttentionStudy(Settings settings, RandomKey key) : settings_(std::move(settings)), key_(key) {}

  void plan(engine::Planner& planner) override { plan_tasks(settings_, key_, planner); }

  void summarise(const std::string& group, const store::Dataset& results, std::ostream& out) const override {
    if (group == kGroup) return summarise_study(settings_, results, out);
    if (group.ends_with(kScenesGroup)) return;
    summarise_variant(settings_, group.substr(kGroup.size() + 1), results, out);
  }

 private:
  Settings settings_;
  RandomKey key_;
};

}  // namespace

std::unique_ptr<engine::Study> make(const config::Setting& section, config::Grid& grid, RandomKey key) {
  return std::make_unique<AttentionStudy>(read_settings(section, grid), key);
}

}  // namespace cocktail::attention
