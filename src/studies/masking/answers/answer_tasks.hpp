#pragma once

#include "studies/masking/masks/mask_tasks.hpp"

namespace cocktail::masking {

/// Plans and publishes all that works on the answers. The design and settings must outlive the tasks.
void plan_answers(engine::Planner& planner, const Design& design, const MaskTasks& masks,
                  const Settings& settings, RandomKey key);

}  // namespace cocktail::masking
