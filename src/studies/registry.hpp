#pragma once

#include "config/setting.hpp"
#include "engine/study.hpp"

namespace cocktail::studies {

/// Checks all of a sweep's settings and makes the studies that it names. Reads no recording.
engine::Sweep read_sweep(const config::Setting& root);

}  // namespace cocktail::studies
