#include <csignal>

#include "cli/commands.hpp"
#include "cli/versions.hpp"
#include "cluster/launcher.hpp"
#include "core/log.hpp"

namespace cocktail {
namespace {

ExitStatus dispatch(int argc, char** argv) {
  CLI::App app("Cocktail-party experiments as parameter sweeps over MPI", "cocktail");
  app.set_version_flag("--version", [] {
    return fmt::format("cocktail {}\n{}", cli::code_version(), cli::library_versions());
  });
  app.require_subcommand(1);
  app.footer("Example:\n  cocktail run sweeps/demo.yaml --out results");
  ExitStatus status = ExitStatus::kDone;
  for (const auto add : {cli::add_run, cli::add_plan, cli::add_status, cli::add_separate,
                         cli::add_activations, cli::add_stimulus})
    add(app, status);

  // All ranks meet the same usage errors, so only the first speaks and fails. If another failed sooner, the
  // launcher would end the first before it had spoken. Where the launcher does not say how many ranks there
  // are, only the others can tell that it is the wrong one.
  const bool speaks = cluster::launch().rank == 0 || cluster::launch().ranks == 0;
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (speaks && app.exit(error) != 0) return ExitStatus::kBadInput;
  } catch (const UserError& error) {
    if (!speaks) return ExitStatus::kDone;
    log::error(error.what());
    return ExitStatus::kBadInput;
  }
  return status;
}

}  // namespace
}  // namespace cocktail

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails with a reason, like any other.
  try {
    return static_cast<int>(cocktail::dispatch(argc, argv));
  } catch (const std::exception& error) {
    cocktail::log::error(error.what());
    return static_cast<int>(cocktail::ExitStatus::kTaskFailed);
  }
}
