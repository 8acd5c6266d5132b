#pragma once

#include <ostream>
#include <vector>

#include "studies/masking/design.hpp"

namespace cocktail::masking {

/// Power planning: how often simulated studies of each size find an effect of each size.
class PowerPlan {
 public:
  /// Its tasks refer to it, so it must outlive them.
  PowerPlan(engine::Planner& planner, const Design& design, const Settings& settings, PowerSettings power,
            SimulationSettings simulation, RandomKey key);
  PowerPlan(const PowerPlan&) = delete;
  PowerPlan& operator=(const PowerPlan&) = delete;

  /// Writes the group /masking/power.
  void gather(const engine::Workspace& workspace, store::Writer& results, std::ostream& summary) const;

 private:
  void add_point(engine::Planner& planner, const SimulationSettings& point, RandomKey key);
  void simulate(engine::TaskContext& context, const SimulationSettings& point, int64_t first, int64_t count,
                RandomKey key) const;

  PowerSettings power_;
  SimulationSettings simulation_;
  /// With the smaller numbers of shuffles and resamples that each simulated study gets.
  Settings settings_;
  /// With every word that a checklist may hold.
  Design pool_;
  /// The pool's overlaps, and then its planted ones.
  std::vector<engine::TaskId> measured_;
  /// For each (slope, words, listeners), its blocks of studies.
  std::vector<std::vector<engine::TaskId>> points_;
};

}  // namespace cocktail::masking
