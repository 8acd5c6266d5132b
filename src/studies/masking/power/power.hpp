#pragma once

#include <ostream>

#include "studies/masking/design.hpp"

/// Power planning: how often simulated studies of each size find an effect of each size.
namespace cocktail::masking {

/// The design's stimuli, with every word that a simulated checklist may hold.
Design prepare_pool(const Design& design, const Settings& settings, const PowerSettings& power,
                    SimulationSettings largest, RandomKey key);

/// Plans and publishes /masking/power. The pool and settings must outlive the tasks.
void plan_power(engine::Planner& planner, const Design& pool, const Settings& settings,
                const PowerSettings& power, SimulationSettings point, RandomKey key);

/// Its lines for the terminal.
void summarise_power(const store::Dataset& results, std::ostream& out);

}  // namespace cocktail::masking
