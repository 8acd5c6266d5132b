#pragma once

#include "config/grid.hpp"
#include "engine/study.hpp"

namespace cocktail::studies {

/// Checks all of a sweep's settings and makes the studies that it names. Reads no recording.
/// `declarations`, if given, gets the keys of the studies that the sweep names.
engine::Sweep read_sweep(const config::Setting& root,
                         std::vector<config::Declaration>* declarations = nullptr);

}  // namespace cocktail::studies
