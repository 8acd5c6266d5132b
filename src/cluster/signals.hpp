#pragma once

namespace cocktail::cluster {

/// Makes SIGUSR1 a request to stop. mpirun forwards it and, unlike after SIGTERM, waits.
void listen_for_stop();
bool stop_signalled();

}  // namespace cocktail::cluster
