#include "cli/sweep_options.hpp"

#include "cli/versions.hpp"
#include "cluster/devices.hpp"
#include "cluster/launcher.hpp"
#include "studies/registry.hpp"

namespace cocktail::cli {

void SweepOptions::add_to(CLI::App& command) {
  command.add_option("SWEEP", sweep, "The sweep's YAML file")->required();
  command.add_option("--set", overrides, "Override a key of the sweep")
      ->type_name("a.b=VALUE")
      ->allow_extra_args(false);
  command.add_option("--device", device, "Where networks run")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->capture_default_str();
  command.add_option("--threads", threads, "Cores for each rank; by default ranks share the node's")
      ->check(CLI::Range(1, 1024));
  command.add_option("--gpu-streams", gpu_streams, "Tasks that each rank runs at once on its GPU")
      ->check(CLI::Range(1, 32))
      ->capture_default_str();
}

engine::Sweep SweepOptions::read_sweep() const {
  engine::Sweep result = studies::read_sweep(config::Setting::load(sweep, overrides));
  result.attributes["code_version"] = code_version();
  result.attributes["libraries"] = library_versions();
  return result;
}

engine::RunOptions SweepOptions::claim_hardware() const {
  const cluster::Launch& launch = cluster::launch();
  engine::RunOptions options{.cores = cluster::claim_cores()};
  if (threads > 0) options.cores = {fmt::format("rank {}", launch.rank), threads};
  options.placement.code_version = code_version();
  options.placement.cpu_name = cluster::cpu_name();
  options.placement.gpu = cluster::gpu_of(launch, device == "cpu" ? 0 : cluster::gpu_count());
  if (options.placement.gpu >= 0) {
    options.placement.gpu_name = cluster::gpu_name(options.placement.gpu);
    options.gpu_streams = gpu_streams;
  }
  options.host = cluster::host_name();
  options.gpu_label = cluster::gpu_label(options.placement.gpu);
  if (device != "cpu") {
    options.gpus_on_node = launch.gpus_on_node;
    options.gpus_in_job = launch.gpus_in_job;
  }
  options.check_devices = [device = device, allocated = launch.gpus_allocated](bool has_gpu) {
    if (has_gpu || device == "cpu" || (device == "auto" && !allocated)) return;
    throw UserError(
        device == "cuda" ? "--device cuda" : "this job has GPUs allocated",
        cluster::has_cuda()
            ? "no rank can use a GPU; check `nvidia-smi`, or use --device cpu"
            : "this build cannot use a GPU; use the one from `make build CUDA=1`, or --device cpu");
  };
  return options;
}

}  // namespace cocktail::cli
