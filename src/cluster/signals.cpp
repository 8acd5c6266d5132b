#include "cluster/signals.hpp"

#include <atomic>
#include <csignal>

namespace cocktail::cluster {
namespace {

std::atomic<bool> signalled = false;

}  // namespace

void listen_for_stop() {
  std::signal(SIGUSR1, [](int) { signalled = true; });
}

bool stop_signalled() { return signalled; }

}  // namespace cocktail::cluster
