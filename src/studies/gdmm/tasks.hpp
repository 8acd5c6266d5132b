#pragma once

#include "engine/task.hpp"
#include "studies/gdmm/settings.hpp"

namespace cocktail::gdmm {

/// Consecutive repeats. A repeat's draws depend on the key and on its own number alone.
struct Block {
  RandomKey key;
  int64_t first;
  int64_t count;
};

/// Trains each repeat's mixture and draws its test rows.
engine::Task fit_task(const Settings& settings, const Block& block);

/// Tests those mixtures at one mixing fraction. `baseline` is the same task at 0, unless this is that task.
engine::Task score_task(const Settings& settings, const Block& block, double fraction, engine::TaskId fit,
                        std::optional<engine::TaskId> baseline);

}  // namespace cocktail::gdmm
