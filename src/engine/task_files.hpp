#pragma once

#include <vector>

#include "engine/workspace.hpp"

/// Finds the tasks' files by listing their folder. To look one up by name before another node has written it
/// would make NFS go on denying that it exists.
namespace cocktail::engine {

/// Whether each task has a file.
std::vector<bool> listed_tasks(const Workspace& workspace);

/// Whether each task has a whole file.
std::vector<bool> finished_tasks(const Workspace& workspace, std::vector<bool> listed);

}  // namespace cocktail::engine
