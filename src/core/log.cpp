#include "core/log.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>

namespace cocktail::log {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
/// A line that wrapped could not be erased.
constexpr std::string_view kNoWrap = "\033[?7l";
constexpr std::string_view kWrap = "\033[?7h";

std::mutex mutex;
std::string status;
std::atomic<bool> warnings_muted = false;

void print(std::string_view prefix, std::string_view message) {
  const std::scoped_lock lock(mutex);
  std::fputs(fmt::format("{}{}{}\n{}", status.empty() ? "" : kEraseLine, prefix, message, status).c_str(),
             stderr);
}

}  // namespace

void info(std::string_view message) { print("", message); }

void warning(std::string_view message) {
  static std::mutex given_mutex;
  static std::set<std::string, std::less<>> given;
  const std::scoped_lock lock(given_mutex);
  if (!warnings_muted && given.emplace(message).second) print("warning: ", message);
}

void error(std::string_view message) { print("error: ", message); }

bool on_terminal() {
  if (std::getenv("OMPI_COMM_WORLD_RANK") == nullptr) return isatty(STDERR_FILENO) != 0;
  // mpirun relays a rank's output through a pipe, so its own standard error decides.
  std::error_code ignored;
  const std::string target = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), ignored);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

void status_line(std::string_view text) {
  const std::scoped_lock lock(mutex);
  if (text.empty() && status.empty()) return;
  status = text.empty() ? "" : fmt::format("{}{}{}", kNoWrap, text, kWrap);
  std::fputs(fmt::format("{}{}", kEraseLine, status).c_str(), stderr);
}

void mute_warnings(bool muted) { warnings_muted = muted; }

}  // namespace cocktail::log
