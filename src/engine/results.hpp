#pragma once

#include <ostream>

#include "engine/study.hpp"

namespace cocktail::engine {

inline constexpr int64_t kFormatVersion = 1;

/// Gathers all that has finished into results.h5 in the output folder, and returns its path.
std::filesystem::path write_results(const Sweep& sweep, const Workspace& workspace, const InputHashes& inputs,
                                    std::ostream& summary);

/// Whether the folder has a results.h5 of the graph with this digest, complete or not.
bool results_are_of(const std::filesystem::path& folder, const std::string& digest);

}  // namespace cocktail::engine
