#include "cluster/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace cocktail::cluster {
namespace {

using Names = std::initializer_list<const char*>;

/// The value of the first of these variables that is set, or null.
const char* first_of(Names names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return value;
  }
  return nullptr;
}

bool is_set(Names names) { return first_of(names) != nullptr; }

/// 0 if none is set. Slurm may put a GPU's type first, as in "a100:2".
int number(Names names) {
  const char* value = first_of(names);
  if (value == nullptr) return 0;
  const char* colon = std::strrchr(value, ':');
  return static_cast<int>(std::strtol(colon == nullptr ? value : colon + 1, nullptr, 10));
}

/// Whether this command was typed at the prompt of `srun --pty bash`, and so runs once although the step has
/// many tasks. Only task 0 has a prompt, and its shell gives each command a process group of its own.
bool is_typed_in_srun_shell() {
  return is_set({"SLURM_PTY_PORT"}) && number({"SLURM_PROCID"}) == 0 &&
         getpgrp() != number({"SLURM_TASK_PID"});
}

/// Other launchers run inside Slurm's steps and pass on its variables, so theirs are read first.
Launch read_launch() {
  if (is_set({"OMPI_COMM_WORLD_SIZE"})) {
    return {.launcher = Launcher::kOpenMpi,
            .rank = number({"OMPI_COMM_WORLD_RANK"}),
            .ranks = number({"OMPI_COMM_WORLD_SIZE"}),
            .rank_on_node = number({"OMPI_COMM_WORLD_LOCAL_RANK"}),
            .ranks_on_node = number({"OMPI_COMM_WORLD_LOCAL_SIZE"})};
  }
  const bool by_mpiexec = is_set({"MPI_LOCALRANKID", "PALS_RANKID", "ALPS_APP_PE"});
  if (!by_mpiexec && is_typed_in_srun_shell()) return {};
  if (by_mpiexec || is_set({"PMI_RANK", "PMI_SIZE", "PMIX_RANK"})) {
    return {
        .launcher = Launcher::kPmi,
        .rank = number({"PALS_RANKID", "ALPS_APP_PE", "PMI_RANK", "PMI_ID", "PMIX_RANK"}),
        .ranks = by_mpiexec ? number({"PMI_SIZE"}) : number({"PMI_SIZE", "SLURM_STEP_NUM_TASKS"}),
        .rank_on_node = number({"MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "PMI_LOCAL_RANK", "SLURM_LOCALID"})};
  }
  if (is_set({"SLURM_STEP_NUM_TASKS"})) {
    return {.launcher = Launcher::kPlainSrun,
            .rank = number({"SLURM_PROCID"}),
            .ranks = number({"SLURM_STEP_NUM_TASKS"}),
            .rank_on_node = number({"SLURM_LOCALID"})};
  }
  return {};
}

}  // namespace

const Launch& launch() {
  static const Launch value = [] {
    Launch found = read_launch();
    found.gpus_on_node = number({"SLURM_GPUS_ON_NODE"});
    found.gpus_in_job =
        std::max({number({"SLURM_GPUS"}), number({"SLURM_GPUS_PER_TASK"}) * number({"SLURM_NTASKS"}),
                  number({"SLURM_GPUS_PER_NODE"}) * number({"SLURM_NNODES"})});
    found.gpus_allocated = found.gpus_on_node > 0 || is_set({"SLURM_JOB_GPUS", "SLURM_STEP_GPUS"});
    return found;
  }();
  return value;
}

}  // namespace cocktail::cluster
