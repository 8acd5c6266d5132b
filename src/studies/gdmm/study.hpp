#pragma once

#include "config/setting.hpp"
#include "core/random.hpp"
#include "engine/study.hpp"

namespace cocktail::gdmm {

/// Marchegiani et al.'s model of top-down attention: how a confounder hurts strong and weak attention.
std::unique_ptr<engine::Study> make(const config::Setting& section, RandomKey key);

}  // namespace cocktail::gdmm
