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
};

const Launch& launch();

}  // namespace cocktail::cluster
