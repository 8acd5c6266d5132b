#include "engine/study.hpp"

namespace cocktail::engine {

void Sweep::plan(Planner& planner) const {
  for (const auto& [axes, points] : studies) {
    planner.plan_grid(axes, points.size(), [&](size_t point) { points[point]->plan(planner); });
  }
}

}  // namespace cocktail::engine
