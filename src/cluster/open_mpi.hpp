#pragma once

namespace cocktail::cluster {

/// Whether this build is for Open MPI.
bool is_open_mpi();

/// Sets those of Open MPI's parameters whose defaults suit us badly, unless the user or the site has. Call it
/// before any thread starts.
void tune_open_mpi();

/// mpirun or its daemon on this node, which is not the parent if a script stands between. 0 if there is none.
int find_mpirun();

/// Whether `mpirun --with-ft ulfm` started this process.
bool outlives_ranks();

/// Has mpirun end all other ranks that a signal can reach, as exit_after() would, even if they are suspended.
void dismiss_other_ranks();

/// The last resort: mpirun waits for ever for a node that hangs, even after MPI_Abort.
[[noreturn]] void kill_mpirun_and_exit(int status);

}  // namespace cocktail::cluster
