#pragma once

#include <ostream>

#include "engine/study.hpp"

namespace cocktail::engine {

/// Writes every study's groups of results.h5, and its lines for the terminal, from the tasks that have
/// finished. One task's file is open at a time, and one group is in memory.
void gather(const Sweep& sweep, const Workspace& workspace, const std::vector<bool>& finished,
            store::Writer& results, std::ostream& summary);

}  // namespace cocktail::engine
