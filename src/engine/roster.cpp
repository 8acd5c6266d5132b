#include "engine/roster.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "core/log.hpp"
#include "engine/protocol.hpp"

namespace cocktail::engine {
namespace {

struct Node {
  int first_rank = 0;
  /// How many GPUs the job is known to hold here.
  int gpus = 0;
  std::map<std::string, std::vector<int>> ranks_by_gpu;
};

using Nodes = std::map<std::string, Node>;

std::string describe(const std::string& gpu, const std::vector<int>& ranks) {
  return ranks.size() == 1 ? fmt::format("rank {} has GPU {}", ranks[0], gpu)
                           : fmt::format("ranks {} share GPU {}", fmt::join(ranks, ", "), gpu);
}

void log_gpus(const Nodes& nodes, bool used) {
  for (const auto& [host, node] : nodes) {
    std::vector<std::string> parts;
    parts.reserve(node.ranks_by_gpu.size());
    for (const auto& [gpu, ranks] : node.ranks_by_gpu) parts.push_back(describe(gpu, ranks));
    if (!parts.empty())
      log::info(fmt::format("{}: {}{}", host, fmt::join(parts, "; "), used ? "" : " (not used)"));
  }
}

void refuse_idle_gpus(const Nodes& nodes, int gpus_in_job) {
  int held = 0;
  int taken = 0;
  for (const auto& [host, node] : nodes) {
    held += std::max(node.gpus, static_cast<int>(node.ranks_by_gpu.size()));
    taken += static_cast<int>(node.ranks_by_gpu.size());
  }
  held = std::max(held, gpus_in_job);
  for (const auto& [host, node] : nodes) {
    for (const auto& [gpu, ranks] : node.ranks_by_gpu) {
      if (ranks.size() == 1 || taken == held) continue;
      throw UserError(host,
                      fmt::format("{} while {} of the job's {} GPUs would sit idle; use slurm/full_sweep.sh, "
                                  "or ask Slurm with --nodes, --ntasks-per-node and --gpus-per-node",
                                  describe(gpu, ranks), held - taken, held));
    }
  }
}

}  // namespace

cluster::Message hello_of(const RunOptions& options) {
  return message(Kind::kHello, options.cores.count, options.gpu_streams,
                 fmt::format("{}\n{}\n{}\n{}", options.cores.name, options.host, options.gpu_label,
                             options.gpus_on_node));
}

std::vector<Capacity> admit_ranks(const std::vector<cluster::Message>& hellos, const RunOptions& options) {
  std::vector<cluster::CoreSet> sets(hellos.size());
  std::vector<int> gpu_streams(hellos.size());
  std::vector<std::string> hosts(hellos.size());
  Nodes nodes;
  for (int rank = 0; rank < std::ssize(hellos); ++rank) {
    sets[rank].count = std::max(1, hellos[rank].task);
    gpu_streams[rank] = static_cast<int>(hellos[rank].value);
    std::istringstream lines(hellos[rank].text);
    std::string gpu;
    int gpus_on_node = 0;
    for (std::string* line : {&sets[rank].name, &hosts[rank], &gpu}) std::getline(lines, *line);
    lines >> gpus_on_node;
    Node& node = nodes.try_emplace(hosts[rank], Node{.first_rank = rank}).first->second;
    node.gpus = std::max(node.gpus, gpus_on_node);
    if (!gpu.empty()) node.ranks_by_gpu[gpu].push_back(rank);
  }
  const bool has_gpu = std::ranges::max(gpu_streams) > 0;
  log_gpus(nodes, has_gpu);
  refuse_idle_gpus(nodes, options.gpus_in_job);
  options.check_devices(has_gpu);

  std::vector<Capacity> ranks = capacities(sets, gpu_streams);
  for (size_t rank = 0; rank < ranks.size(); ++rank) ranks[rank].node = nodes[hosts[rank]].first_rank;
  return ranks;
}

}  // namespace cocktail::engine
