#include "engine/status.hpp"

#include <iostream>

#include "cli/commands.hpp"

namespace cocktail::cli {

void add_status(CLI::App& app, ExitStatus& status) {
  const auto folder = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("status", "Show how far a sweep is; exits 0 only if it is complete");
  command->add_option("DIR", *folder, "The sweep's output folder")->required();
  command->footer("Example:\n  cocktail status results && cocktail-report results/results.h5 --out report");
  command->callback([folder, &status] {
    status = engine::print_status(*folder, std::cout) ? ExitStatus::kDone : ExitStatus::kTaskFailed;
  });
}

}  // namespace cocktail::cli
