#pragma once

namespace cocktail::cluster {

enum class Launcher {
  kNone,
  /// Open MPI's mpirun.
  kOpenMpi,
  /// One that speaks PMI or PMIx: MPICH's mpiexec, Cray's launchers, or srun with --mpi.
  kPmi,
  /// srun without --mpi, whose tasks cannot reach each other.
  kPlainSrun,
};

/// What the launcher's environment says of this process, known before MPI starts.
struct Launch {
  Launcher launcher = Launcher::kNone;
  int rank = 0;
  /// 0 if unknown.
  int ranks = 1;
  int rank_on_node = 0;
  /// 0 if unknown.
  int ranks_on_node = 0;
  /// Whether Slurm has given the job, or this step of it, any GPU.
  bool gpus_allocated = false;
  /// How many GPUs Slurm has given this step on this node, and the job on all nodes. 0 if unknown.
  int gpus_on_node = 0;
  int gpus_in_job = 0;
};

const Launch& launch();

/// Which of the GPUs that it sees a rank takes, or -1 if it sees none. A node's ranks take them in turn,
/// which is right whether each sees its own alone or all, and whether or not there are more ranks than GPUs.
inline int gpu_of(const Launch& launch, int visible) {
  return visible > 0 ? launch.rank_on_node % visible : -1;
}

}  // namespace cocktail::cluster
