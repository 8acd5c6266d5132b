#include "studies/attention/study.hpp"

#include "studies/attention/gather.hpp"

namespace cocktail::attention {
namespace {

class AttentionStudy final : public engine::Study {
 public:
  AttentionStudy(Settings settings, RandomKey key) : settings_(std::move(settings)), key_(key) {}

  void plan(engine::Planner& planner) override { plan_ = plan_tasks(settings_, key_, planner); }

  void gather(const engine::Workspace& workspace, store::Writer& results,
              std::ostream& summary) const override {
    attention::gather(settings_, plan_, workspace, results, summary);
  }

 private:
  Settings settings_;
  RandomKey key_;
  Plan plan_{};
};

}  // namespace

std::unique_ptr<engine::Study> make(const config::Setting& section, RandomKey key) {
  return std::make_unique<AttentionStudy>(read_settings(section), key);
}

}  // namespace cocktail::attention
