#pragma once

#include <ostream>

#include "engine/planner.hpp"

/// Why a sweep would run tasks in a folder that has been used before.
namespace cocktail::engine {

/// What a task's key is made of, besides its inputs: a line for each setting, with long values hashed.
std::string describe_key(const Task& task);

/// Says how many of the planned tasks `folder` holds, and which changed setting or file is the reason for
/// each of the others. It compares them with the folder's last run.
void print_changes(const TaskGraph& graph, const InputHashes& inputs, const std::filesystem::path& folder,
                   std::ostream& out);

}  // namespace cocktail::engine
