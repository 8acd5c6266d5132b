#include "cluster/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace cocktail::cluster {
namespace {

std::atomic<bool> signalled = false;
std::atomic<int> exit_status = 0;

}  // namespace

void listen_for_stop() {
  std::signal(SIGUSR1, [](int) { signalled = true; });
}

bool stop_signalled() { return signalled; }

void exit_soon(int status) {
  constexpr unsigned kSeconds = 10;
  exit_status = status;
  std::signal(SIGALRM, [](int) { _exit(exit_status); });
  alarm(kSeconds);
}

}  // namespace cocktail::cluster
