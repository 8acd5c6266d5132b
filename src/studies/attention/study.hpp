#pragma once

#include "config/grid.hpp"
#include "core/random.hpp"
#include "engine/study.hpp"

namespace cocktail::attention {

/// Kuo et al. 2022: networks that recover one of two talkers, with attention at chosen stages.
std::unique_ptr<engine::Study> make(const config::Setting& section, config::Grid& grid, RandomKey key);

}  // namespace cocktail::attention
