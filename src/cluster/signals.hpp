#pragma once

namespace cocktail::cluster {

/// Makes SIGUSR1 a request to stop. mpirun forwards it and, unlike after SIGTERM, waits.
void listen_for_stop();
bool stop_signalled();

/// Ends the process with this status unless it has ended within a few seconds. MPI_Finalize can hang once a
/// rank has been lost.
void exit_soon(int status);

}  // namespace cocktail::cluster
