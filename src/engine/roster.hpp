#pragma once

#include "engine/run.hpp"
#include "engine/scheduler.hpp"

namespace cocktail::engine {

/// The Kind::kHello in which a rank tells rank 0 what hardware it has.
cluster::Message hello_of(const RunOptions& options);

/// What each rank can do, from the ranks' hellos; a lost rank's is empty. It logs which GPU each has, and
/// throws UserError if they cannot use the job's GPUs, or would share some and leave others idle.
std::vector<Capacity> admit_ranks(const std::vector<cluster::Message>& hellos, const RunOptions& options);

}  // namespace cocktail::engine
