#pragma once

#include "config/grid.hpp"
#include "core/random.hpp"
#include "engine/study.hpp"

namespace cocktail::gdmm {

/// Marchegiani et al.'s model of top-down attention: how a confounder hurts strong and weak attention.
std::unique_ptr<engine::Study> make(const config::Setting& section, config::Grid& grid, RandomKey key);

}  // namespace cocktail::gdmm
