#include "cluster/open_mpi.hpp"

#include <mpi.h>
#include <net/if.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>
#include <regex>
#include <set>
#include <string>

#include "cluster/launcher.hpp"
#include "cluster/process.hpp"

namespace cocktail::cluster {
namespace {

constexpr const char* kDefaultExclusions = "127.0.0.1/8,sppp";

/// The value of a text parameter, wherever it was set: in the environment or in any of Open MPI's files.
std::string parameter(const char* name) {
  int index = 0;
  int length = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS ||
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &length) != MPI_SUCCESS) {
    return {};
  }
  std::string value(length + 1, '\0');
  MPI_T_cvar_read(handle, value.data());
  MPI_T_cvar_handle_free(&handle);
  return value.substr(0, value.find('\0'));
}

/// ",docker0,virbr0": this node's bridges for containers and virtual machines.
std::string private_bridges() {
  const std::regex bridge(
      R"((docker|podman|cni|cni-podman|virbr|lxcbr|lxdbr|incusbr)\d+|docker_gwbridge|br-[0-9a-f]{12})");
  const std::unique_ptr<struct if_nameindex, decltype(&if_freenameindex)> interfaces(if_nameindex(),
                                                                                     &if_freenameindex);
  std::string names;
  for (const auto* interface = interfaces.get(); interface != nullptr && interface->if_index != 0;
       ++interface) {
    if (std::regex_match(interface->if_name, bridge)) names.append(",").append(interface->if_name);
  }
  return names;
}

/// A child process asks, since MPI_Init can crash in a process that has opened and closed MPI_T.
bool interfaces_are_chosen() {
  const pid_t child = fork();
  if (child == 0) {
    int provided = 0;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    const bool chosen =
        !parameter("btl_tcp_if_include").empty() || parameter("btl_tcp_if_exclude") != kDefaultExclusions;
    _exit(chosen ? 1 : 0);
  }
  int status = 0;
  return child < 0 || waitpid(child, &status, 0) != child || status != 0;
}

/// Such a bridge has the same address on every node, so a rank that calls another by it reaches its own node.
void avoid_private_bridges() {
  const std::string bridges = private_bridges();
  if (!bridges.empty() && !interfaces_are_chosen())
    setenv("OMPI_MCA_btl_tcp_if_exclude", (kDefaultExclusions + bridges).c_str(), 0);
}

}  // namespace

bool is_open_mpi() {
#ifdef OPEN_MPI
  return true;
#else
  return false;
#endif
}

void tune_open_mpi() {
  if (!is_open_mpi() || launch().ranks == 1) return;
  if (launch().launcher != Launcher::kOpenMpi || launch().ranks != launch().ranks_on_node) {
    avoid_private_bridges();
  } else if (std::getenv("OMPI_MCA_pml") == nullptr) {
    // Messages are few and small. On one node, shared memory starts a second sooner than the fabrics do.
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self,vader", 0);
  }
}

int find_mpirun() {
  if (launch().launcher != Launcher::kOpenMpi) return 0;
  const std::set<std::string> names = {"prterun", "prted", "prte", "mpirun", "mpiexec", "orted"};
  for (auto process = find_process(getppid()); process && process->id > 1;
       process = find_process(process->parent)) {
    if (names.contains(process->name)) return process->id;
  }
  return 0;
}

bool outlives_ranks() { return std::getenv("OMPI_MCA_mpi_ft_enable") != nullptr; }

void dismiss_other_ranks() {
  const int mpirun = find_mpirun();
  if (mpirun == 0) return;
  std::signal(SIGALRM, SIG_IGN);  // mpirun passes both signals on to every rank, this one too.
  kill(mpirun, SIGALRM);
  kill(mpirun, SIGCONT);
}

void kill_mpirun_and_exit(int status) {
  if (const int mpirun = find_mpirun(); mpirun != 0) kill(mpirun, SIGKILL);
  _exit(status);
}

}  // namespace cocktail::cluster
