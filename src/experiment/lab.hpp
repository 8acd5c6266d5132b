#pragma once

#include <filesystem>

#include "experiment/experiment.hpp"

namespace cocktail::experiment {

/// Writes the experiment's files, and overwrites none. In a folder that holds the same experiment, it adds
/// those that are missing. Another experiment's files move to earlier/ID, unless it has answers, which is a
/// UserError. A page with other `online` settings moves there too.
void write_lab(const Experiment& experiment, const std::filesystem::path& folder);

}  // namespace cocktail::experiment
