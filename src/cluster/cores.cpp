#include "cluster/cores.hpp"

#include <fmt/ranges.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "cluster/open_mpi.hpp"

namespace cocktail::cluster {
namespace {

/// mpirun does not tell ranks whether their binding is its default, so this reads how it was started.
bool binding_was_requested(int launcher) {
  const char* policy = std::getenv("OMPI_MCA_hwloc_base_binding_policy");
  if (policy != nullptr && std::string_view(policy) != "none") return true;
  const std::array options = {"-bind-to",       "-cpu-set", "-cpu-list", "-rankfile",
                              "binding_policy", ":PE=",     ":pe="};
  for (const char* part : {"cmdline", "environ"}) {
    std::ifstream entries(fmt::format("/proc/{}/{}", launcher, part));
    for (std::string entry; std::getline(entries, entry, '\0');) {
      if (entry.ends_with("policy=none")) continue;
      if (std::ranges::any_of(options,
                              [&](const char* text) { return entry.find(text) != std::string::npos; }))
        return true;
    }
  }
  return false;
}

/// The lowest-numbered hardware thread of the same core.
int core_of(int cpu) {
  int first = 0;
  std::ifstream siblings(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
  return siblings >> first ? first : cpu;
}

}  // namespace

CoreSet claim_cores() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  const int launcher = find_mpirun();
  if (launcher != 0 && !binding_was_requested(launcher) &&
      sched_getaffinity(launcher, sizeof allowed, &allowed) == 0) {
    sched_setaffinity(0, sizeof allowed, &allowed);
  }
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::set<int> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cores.insert(core_of(cpu));
  }
  return {fmt::format("{}:{}", host_name(), fmt::join(cores, ",")),
          std::max(1, static_cast<int>(cores.size()))};
}

std::vector<int> divide_cores(const std::vector<CoreSet>& ranks) {
  std::map<std::string, int> sharers;
  for (const CoreSet& set : ranks) ++sharers[set.name];
  std::map<std::string, int> served;
  std::vector<int> parts;
  parts.reserve(ranks.size());
  for (const auto& [name, count] : ranks) {
    const int extra = served[name]++ < count % sharers[name] ? 1 : 0;
    parts.push_back(std::max(1, count / sharers[name] + extra));
  }
  return parts;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace cocktail::cluster
