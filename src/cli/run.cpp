#include "engine/run.hpp"

#include <iostream>

#include "cli/commands.hpp"
#include "cli/versions.hpp"
#include "cluster/launcher.hpp"
#include "cluster/signals.hpp"
#include "nn/devices.hpp"
#include "studies/registry.hpp"

namespace cocktail::cli {
namespace {

struct Arguments {
  std::string sweep;
  std::string out;
  std::vector<std::string> overrides;
  std::string device = "auto";
  int threads = 0;
  int gpu_streams = 4;
};

engine::RunOptions run_options(const Arguments& arguments) {
  engine::RunOptions options{
      .folder = arguments.out, .cores = cluster::claim_cores(), .require_gpu = arguments.device == "cuda"};
  if (arguments.threads > 0)
    options.cores = {fmt::format("rank {}", cluster::launch().rank), arguments.threads};
  nn::configure_torch();
  options.placement.cpu_name = nn::cpu_name();
  if (const int gpus = arguments.device == "cpu" ? 0 : nn::gpu_count(); gpus > 0) {
    options.placement.gpu = cluster::launch().rank_on_node % gpus;
    options.placement.gpu_name = nn::gpu_name(options.placement.gpu);
    options.gpu_streams = arguments.gpu_streams;
  }
  return options;
}

ExitStatus run(const Arguments& arguments) {
  cluster::listen_for_stop();
  const engine::RunOptions options = run_options(arguments);
  const auto read_sweep = [&] {
    engine::Sweep sweep = studies::read_sweep(config::Setting::load(arguments.sweep, arguments.overrides));
    sweep.attributes["code_version"] = code_version();
    sweep.attributes["libraries"] = library_versions();
    return sweep;
  };
  return engine::run_sweep(read_sweep, options, *cluster::connect(), std::cout);
}

}  // namespace

void add_run(CLI::App& app, ExitStatus& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("run", "Run or resume a sweep, alone or under mpirun or srun");
  command->add_option("SWEEP", arguments->sweep, "The sweep's YAML file")->required();
  command->add_option("--out", arguments->out, "The folder for results.h5 and finished tasks")->required();
  command->add_option("--set", arguments->overrides, "Override a key of the sweep")
      ->type_name("a.b=VALUE")
      ->allow_extra_args(false);
  command->add_option("--device", arguments->device, "Where networks run")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->capture_default_str();
  command
      ->add_option("--threads", arguments->threads, "Cores for each rank; by default ranks share the node's")
      ->check(CLI::Range(1, 1024));
  command->add_option("--gpu-streams", arguments->gpu_streams, "Tasks that each rank runs at once on its GPU")
      ->check(CLI::Range(1, 32))
      ->capture_default_str();
  command->footer(
      "Example:\n  mpirun -n 2 cocktail run sweeps/workstation.yaml --out results \\\n"
      "    --set attention.talkers.sp1=male/ --set attention.talkers.sp2=female/");
  command->callback([arguments, &status] { status = run(*arguments); });
}

}  // namespace cocktail::cli
