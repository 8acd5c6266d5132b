#include "cluster/launcher.hpp"

#include <cstdlib>

namespace cocktail::cluster {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

int number(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : static_cast<int>(std::strtol(value, nullptr, 10));
}

Launch read_launch() {
  if (is_set("OMPI_COMM_WORLD_SIZE")) {
    return {.has_mpi = true,
            .by_mpirun = true,
            .rank = number("OMPI_COMM_WORLD_RANK"),
            .ranks = number("OMPI_COMM_WORLD_SIZE"),
            .rank_on_node = number("OMPI_COMM_WORLD_LOCAL_RANK"),
            .ranks_on_node = number("OMPI_COMM_WORLD_LOCAL_SIZE")};
  }
  if (is_set("SLURM_STEP_NUM_TASKS")) {
    return {.has_mpi = is_set("PMIX_RANK"),
            .rank = number("SLURM_PROCID"),
            .ranks = number("SLURM_STEP_NUM_TASKS"),
            .rank_on_node = number("SLURM_LOCALID")};
  }
  return {};
}

}  // namespace

const Launch& launch() {
  static const Launch value = [] {
    Launch found = read_launch();
    found.gpus_allocated =
        number("SLURM_GPUS_ON_NODE") > 0 || is_set("SLURM_JOB_GPUS") || is_set("SLURM_STEP_GPUS");
    return found;
  }();
  return value;
}

}  // namespace cocktail::cluster
