#include "studies/attention/study.hpp"

#include "studies/attention/gather.hpp"
#include "studies/attention/weights_folder.hpp"

namespace cocktail::attention {
namespace {

class AttentionStudy final : public engine::Study {
 public:
  AttentionStudy(std::vector<Settings> pairs, RandomKey key) : pairs_(std::move(pairs)), key_(key) {}

  void plan(engine::Planner& planner) override {
    plans_.clear();
    // All pairs share one key, so that each gives what it would in a sweep of its own.
    for (const Settings& pair : pairs_) plans_.push_back(plan_tasks(pair, key_, planner));
    for (const auto& [path, task] : weights_files(plans_))
      planner.publish_weights(path.substr(8, path.size() - 11), task);
  }

  void gather(const engine::Workspace& workspace, store::Writer& results,
              std::ostream& summary) const override {
    attention::gather(plans_, workspace, results, summary);
  }

 private:
  std::vector<Settings> pairs_;
  RandomKey key_;
  std::vector<Plan> plans_;
};

}  // namespace

std::unique_ptr<engine::Study> make(const config::Setting& section, RandomKey key) {
  return std::make_unique<AttentionStudy>(read_settings(section), key);
}

}  // namespace cocktail::attention
