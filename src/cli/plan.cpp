#include <algorithm>
#include <cmath>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/sweep_options.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "engine/changes.hpp"
#include "engine/simulation.hpp"
#include "studies/registry.hpp"

namespace cocktail::cli {
namespace {

struct Arguments {
  SweepOptions sweep;
  std::vector<int> ranks = {1};
  bool check_only = false;
  bool list_keys = false;
  std::string out;
};

std::string format_bytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", std::ceil(bytes / 1e6))
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

/// A row for each kind and family. Returns the disk space of all.
double print_tasks(const engine::TaskGraph& graph, const std::vector<engine::Cost>& costs) {
  struct Row {
    std::string name;
    int count = 0;
    engine::Cost total{.measured = true};
  };
  std::vector<Row> rows;
  double disk_bytes = 0;
  for (engine::TaskId task = 0; task < graph.size(); ++task) {
    const std::string name = graph[task].group();
    auto row = std::ranges::find(rows, name, &Row::name);
    if (row == rows.end()) row = rows.insert(row, {name});
    ++row->count;
    row->total.seconds += costs[task].seconds;
    row->total.disk_bytes += costs[task].disk_bytes;
    row->total.memory_bytes = std::max(row->total.memory_bytes, costs[task].memory_bytes);
    row->total.measured &= costs[task].measured;
    disk_bytes += costs[task].disk_bytes;
  }
  constexpr auto kRow = "{:<24}{:>7}{:>12}{:>13}{:>12}{}\n";
  std::cout << fmt::format(kRow, "tasks", "count", "total time", "memory each", "total disk", "");
  for (const auto& [name, count, total] : rows) {
    std::cout << fmt::format(kRow, name, count, format_duration(total.seconds),
                             format_bytes(total.memory_bytes), format_bytes(total.disk_bytes),
                             total.measured ? "" : "  (a guess)");
  }
  return disk_bytes;
}

/// Ranks share this machine's cores if there are enough, as they would under mpirun, and otherwise have one
/// each.
std::vector<engine::Capacity> imagine_ranks(int count, int threads, const engine::RunOptions& here) {
  std::vector<cluster::CoreSet> sets(count, here.cores);
  if (threads > 0 || count > here.cores.count) {
    for (int rank = 0; rank < count; ++rank) sets[rank] = {std::to_string(rank), std::max(1, threads)};
  }
  return engine::capacities(sets, std::vector(count, here.gpu_streams));
}

std::string format_time(double seconds) {
  return fmt::format("{} ({:.0f} s)", format_duration(seconds), seconds);
}

void print_allocation(const std::vector<engine::Capacity>& ranks, double seconds, double memory_bytes) {
  constexpr double kMargin = 1.5;
  constexpr long kSpareMinutes = 10;
  const int cores = ranks[0].cores;
  const bool has_gpu = ranks[0].gpu_streams > 0;
  const long minutes = std::lround(kMargin * seconds / 60) + kSpareMinutes;
  std::cout << fmt::format("\nOn {} rank(s) with {} core(s){} each: {}, and {} of memory a rank.\n",
                           ranks.size(), cores, has_gpu ? " and a GPU" : "", format_time(seconds),
                           format_bytes(memory_bytes))
            << fmt::format("#SBATCH --ntasks={}\n#SBATCH --cpus-per-task={}\n", ranks.size(), cores)
            << (has_gpu ? "#SBATCH --gpus-per-task=1\n" : "")
            << fmt::format("#SBATCH --mem-per-cpu={:.0f}M\n",
                           std::ceil(kMargin * memory_bytes / 0x1p20 / cores))
            << fmt::format("#SBATCH --time={}:{:02}:00\n", minutes / 60, minutes % 60);
}

void print_keys(const SweepOptions& sweep) {
  std::vector<config::Declaration> declarations;
  studies::read_sweep(config::Setting::load(sweep.sweep, sweep.overrides), &declarations);
  std::cout << "key\tdefault\tallowed\n";
  for (const auto& [key, fallback, allowed] : declarations)
    std::cout << fmt::format("{}\t{}\t{}\n", key, fallback, allowed);
}

/// Lets the scratch folder read an output folder's finished tasks, and so leaves that as it is.
void link_tasks(const std::filesystem::path& out, const std::filesystem::path& scratch) {
  std::filesystem::create_directories(scratch / "tasks");
  for (const std::string& name : list_folder(out / "tasks"))
    std::filesystem::create_symlink(std::filesystem::absolute(out / "tasks" / name),
                                    scratch / "tasks" / name);
}

void plan(const Arguments& arguments) {
  if (arguments.list_keys) return print_keys(arguments.sweep);
  const engine::RunOptions options = arguments.sweep.claim_hardware();
  const bool has_gpu = options.gpu_streams > 0;
  options.check_devices(has_gpu);
  const engine::Sweep sweep = arguments.sweep.read_sweep();

  const TemporaryFolder scratch;
  engine::Workspace workspace{scratch.path()};
  const std::filesystem::path out = expand_home(arguments.out);
  if (!out.empty()) link_tasks(out, scratch.path());
  const double idle_bytes = engine::resident_bytes();
  const Stopwatch preparing;
  engine::Planner planner(workspace, options.placement, options.cores.count, has_gpu);
  sweep.plan(planner);
  if (!out.empty()) engine::print_changes(workspace.graph, planner.inputs(), out, std::cout);
  if (arguments.check_only) {
    std::cout << fmt::format("The sweep and its inputs are in order: {} tasks.\n", workspace.graph.size());
    return;
  }
  const double preparing_seconds = preparing.seconds();
  const double preparing_bytes = engine::peak_resident_bytes();
  log::info(fmt::format("The sweep and its inputs are in order. Timing a little of each kind of task, on {}.",
                        has_gpu ? options.placement.gpu_name : options.placement.cpu_name));
  const std::vector<engine::Cost> costs = engine::probe_costs(workspace, options.placement);
  const double disk_bytes = print_tasks(workspace.graph, costs);

  // Exported weights, results.h5 and checkpoints come to no more than the tasks' own files.
  const engine::Workload workload = engine::workload_of(workspace.graph, costs);
  std::cout << fmt::format("\nWork: {}, of which the longest chain is {}. Disk: up to {}.\n",
                           format_time(workload.seconds), format_time(workload.chain_seconds),
                           format_bytes(2 * disk_bytes));
  for (const int count : arguments.ranks) {
    const auto ranks = imagine_ranks(count, arguments.sweep.threads, options);
    const engine::Forecast forecast = engine::simulate(workspace.graph, costs, ranks);
    print_allocation(ranks, preparing_seconds + forecast.seconds,
                     std::max(preparing_bytes, idle_bytes + forecast.memory_bytes));
  }
}

}  // namespace

void add_plan(CLI::App& app, ExitStatus&) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand(
      "plan", "Check a sweep, and predict its time, memory and disk on hardware like this");
  arguments->sweep.add_to(*command);
  command->add_option("--ranks", arguments->ranks, "The number of ranks to predict for, or several: 1,4,18")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 4096))
      ->capture_default_str();
  command->add_flag("--check", arguments->check_only,
                    "Only check the sweep and its inputs, and time nothing");
  command->add_option("--out", arguments->out,
                      "Say what a run into this folder would reuse, and why it would run the rest");
  command->add_flag("--keys", arguments->list_keys,
                    "Only list the keys of the sweep's studies, with their defaults and limits");
  command->footer("Example:\n  cocktail plan sweeps/demo.yaml --ranks 2");
  command->callback([arguments] { plan(*arguments); });
}

}  // namespace cocktail::cli
