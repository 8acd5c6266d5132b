#pragma once

namespace cocktail::cluster {

/// What the launcher's environment says of this process, known before MPI starts.
struct Launch {
  bool has_mpi = false;
  bool by_mpirun = false;
  int rank = 0;
  int ranks = 1;
  int rank_on_node = 0;
  /// 0 if unknown.
  int ranks_on_node = 0;
  /// Whether Slurm has given the job, or this step of it, any GPU.
  bool gpus_allocated = false;
};

const Launch& launch();

/// Which of the GPUs that it sees a rank takes, or -1 if it sees none. A node's ranks take them in turn,
/// which is right whether each sees its own alone or all, and whether or not there are more ranks than GPUs.
inline int gpu_of(const Launch& launch, int visible) {
  return visible > 0 ? launch.rank_on_node % visible : -1;
}

}  // namespace cocktail::cluster
