#pragma once

#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "engine/planner.hpp"

namespace cocktail::engine {

/// One point of a study's grid: it turns single values of the settings into tasks, and says where their
/// results go. Constructors check the settings.
class Study {
 public:
  virtual ~Study() = default;
  /// Tasks may refer to the study, which outlives them. Every point must name the same groups and weights.
  virtual void plan(Planner& planner) = 0;
  /// Writes a few lines for the terminal about one of its groups, which lacks the arrays of unfinished tasks.
  virtual void summarise(const std::string& /*group*/, const store::Dataset& /*results*/,
                         std::ostream& /*out*/) const {}
};

struct StudyGrid {
  std::vector<Axis> axes;
  std::vector<std::unique_ptr<Study>> points;
};

struct Sweep {
  /// Plans every point of every study.
  void plan(Planner& planner) const {
    for (const StudyGrid& study : studies)
      planner.plan_grid(study.axes, study.points.size(),
                        [&](size_t point) { study.points[point]->plan(planner); });
  }

  std::vector<StudyGrid> studies;
  double checkpoint_seconds = 120;
  /// For the root of results.h5.
  std::map<std::string, std::string> attributes;
};

}  // namespace cocktail::engine
