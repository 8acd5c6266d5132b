#pragma once

#include <ostream>

#include "engine/study.hpp"

/// A results.h5 and the weights that it names.
namespace cocktail::engine {

inline constexpr int64_t kFormatVersion = 1;
inline constexpr auto kResultsFile = "results.h5";

/// Gathers all that has finished into a fresh folder `destination`, results.h5 last. Returns the tasks
/// that it lacks.
std::vector<TaskId> write_results(const Sweep& sweep, const Workspace& workspace, const InputHashes& inputs,
                                  const std::filesystem::path& destination, std::ostream& summary);

/// The bytes that a finished task's weights file holds.
std::string weights_of(const Workspace& workspace, TaskId task);

}  // namespace cocktail::engine
