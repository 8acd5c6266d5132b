#include "studies/gdmm/study.hpp"

#include <algorithm>
#include <limits>

#include "studies/gdmm/results.hpp"
#include "studies/gdmm/tasks.hpp"

namespace cocktail::gdmm {
namespace {

class GdmmStudy : public engine::Study {
 public:
  GdmmStudy(const config::Setting& section, RandomKey key) : settings_(section), key_(key) {}

  void plan(engine::Planner& planner) override {
    const std::vector<Curve> curves = settings_.curves();
    for (int64_t first = 0; first < settings_.repeats; first += kRepeatsPerTask) {
      const Block block{key_, first, std::min(kRepeatsPerTask, settings_.repeats - first)};
      const auto add = [&](const Curve& curve, double fraction) {
        const engine::TaskId fit = planner.add(fit_task(settings_, block, curve.rotation_deg));
        return planner.add(score_task(settings_, block, curve, fraction, fit));
      };
      // The relative error needs the baseline, whether or not the grid has it.
      for (const Curve& curve : curves) baselines_.push_back(add(curve, 0));
      for (const double fraction : settings_.mixing_fractions) {
        for (const Curve& curve : curves) points_.push_back(add(curve, fraction));
      }
    }
  }

  void gather(const engine::Workspace& workspace, store::Writer& results,
              std::ostream& summary) const override {
    const Scores scores{.error = collect(workspace, points_, "error"),
                        .signal_choice = collect(workspace, points_, "signal_choice"),
                        .baseline_error = collect(workspace, baselines_, "error")};
    write_results(settings_, scores, results, summary);
  }

 private:
  /// Turns tasks (block × point) into one of their arrays (attention × repeat × point).
  std::vector<double> collect(const engine::Workspace& workspace, const std::vector<engine::TaskId>& tasks,
                              const std::string& name) const {
    const size_t repeats = settings_.repeats;
    const size_t points = tasks.size() / ((repeats + kRepeatsPerTask - 1) / kRepeatsPerTask);
    std::vector<double> values(kAttentions * repeats * points, std::numeric_limits<double>::quiet_NaN());
    for (size_t i = 0; i < tasks.size(); ++i) {
      if (!workspace.finished(tasks[i])) continue;
      const auto scores = workspace.read(tasks[i]).array<double>(name);
      for (size_t s = 0; s < scores.size(); ++s) {
        const size_t attention = s % kAttentions, repeat = i / points * kRepeatsPerTask + s / kAttentions;
        values[(attention * repeats + repeat) * points + i % points] = scores[s];
      }
    }
    return values;
  }

  Settings settings_;
  RandomKey key_;
  /// Block × curve.
  std::vector<engine::TaskId> baselines_;
  /// Block × mixing fraction × curve.
  std::vector<engine::TaskId> points_;
};

}  // namespace

std::unique_ptr<engine::Study> make(const config::Setting& section, RandomKey key) {
  return std::make_unique<GdmmStudy>(section, key);
}

}  // namespace cocktail::gdmm
