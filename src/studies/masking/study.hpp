#pragma once

#include <memory>

#include "config/grid.hpp"
#include "core/random.hpp"
#include "engine/study.hpp"

/// Marchegiani et al. (2011): do words that overlap more with a rival story get heard less?
namespace cocktail::masking {

std::unique_ptr<engine::Study> make(const config::Setting& section, config::Grid& grid, RandomKey key);

}  // namespace cocktail::masking
