#include <future>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/sweep_options.hpp"
#include "cluster/open_mpi.hpp"
#include "cluster/signals.hpp"
#include "core/files.hpp"

namespace cocktail::cli {
namespace {

struct Arguments {
  SweepOptions sweep;
  std::string out;
  double patience_seconds = engine::RunOptions().patience_seconds;
};

ExitStatus run(const Arguments& arguments) {
  cluster::listen_for_stop();
  cluster::tune_open_mpi();
  engine::RunOptions options = arguments.sweep.claim_hardware();
  options.folder = expand_home(arguments.out);
  options.patience_seconds = arguments.patience_seconds;
  // Reading may load LibTorch, which all ranks should do at once and before MPI starts its threads. An error
  // waits until they have met, so that only rank 0 gives it.
  auto sweep = std::async(std::launch::deferred, [&] { return arguments.sweep.read_sweep(); });
  sweep.wait();
  cluster::exit_after(static_cast<unsigned>(options.patience_seconds),
                      static_cast<int>(ExitStatus::kTaskFailed),
                      "error: not all ranks started in time; run it again, or raise --patience\n");
  const auto transport = cluster::connect();
  cluster::exit_after(0);
  const ExitStatus status = engine::run_sweep([&] { return sweep.get(); }, options, *transport, std::cout);
  std::cout.flush();
  transport->end_silent_ranks(static_cast<int>(status));
  constexpr unsigned kSecondsToFinalise = 10;
  cluster::exit_after(kSecondsToFinalise, static_cast<int>(status));
  return status;
}

}  // namespace

void add_run(CLI::App& app, ExitStatus& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("run", "Run or resume a sweep, alone or under mpirun or srun");
  arguments->sweep.add_to(*command);
  command->add_option("--out", arguments->out, "The folder for results.h5 and finished tasks")
      ->required()
      ->check([](const std::string& path) { return path.empty() ? "is empty; name a folder" : ""; });
  command
      ->add_option("--patience", arguments->patience_seconds,
                   "Seconds of silence after which a rank is given up")
      ->check(CLI::Range(1.0, 1e6))
      ->capture_default_str();
  command->footer(
      "Example:\n  mpirun -n 2 cocktail run sweeps/workstation.yaml --out results \\\n"
      "    --set attention.talkers.sp1=male/ --set attention.talkers.sp2=female/");
  command->callback([arguments, &status] { status = run(*arguments); });
}

}  // namespace cocktail::cli
