#pragma once

#include <CLI/CLI.hpp>

#include "core/errors.hpp"

/// Each function adds one command, which sets `status` when it runs.
namespace cocktail::cli {

void add_run(CLI::App& app, ExitStatus& status);
void add_plan(CLI::App& app, ExitStatus& status);
void add_separate(CLI::App& app, ExitStatus& status);
void add_activations(CLI::App& app, ExitStatus& status);
void add_status(CLI::App& app, ExitStatus& status);
void add_stimulus(CLI::App& app, ExitStatus& status);

}  // namespace cocktail::cli
