#pragma once

#include <ostream>

#include "engine/study.hpp"

namespace cocktail::engine {

inline constexpr int64_t kFormatVersion = 1;

/// Gathers all that has finished into results.h5 in the output folder, and returns its path.
std::filesystem::path write_results(const Sweep& sweep, const Workspace& workspace, const InputHashes& inputs,
                                    std::ostream& summary);

}  // namespace cocktail::engine
