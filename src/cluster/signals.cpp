#include "cluster/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

namespace cocktail::cluster {
namespace {

std::atomic<bool> signalled = false;
std::atomic<int> exit_status = 0;
std::atomic<const char*> exit_message = "";

}  // namespace

void listen_for_stop() {
  std::signal(SIGUSR1, [](int) { signalled = true; });
}

bool stop_signalled() { return signalled; }

void exit_after(unsigned seconds, int status, const char* message) {
  exit_status = status;
  exit_message = message;
  std::signal(SIGALRM, [](int) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, exit_message, std::strlen(exit_message));
    _exit(exit_status);
  });
  alarm(seconds);
}

}  // namespace cocktail::cluster
