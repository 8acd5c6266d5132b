#pragma once

namespace cocktail::cluster {

/// Makes SIGUSR1 a request to stop. mpirun forwards it and, unlike after SIGTERM, waits.
void listen_for_stop();
bool stop_signalled();

/// Ends the process with this status and message after that long, unless a later call replaces this one. 0
/// seconds cancels it. It is for MPI's start and end, which can wait for ever for a rank that has died.
void exit_after(unsigned seconds, int status = 0, const char* message = "");

}  // namespace cocktail::cluster
