#include "engine/lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cluster/cores.hpp"
#include "cluster/process.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/periodic.hpp"
#include "core/stopwatch.hpp"
#include "engine/replacement.hpp"

namespace cocktail::engine {
namespace {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;

constexpr int kRenewalsPerLease = 10;

/// Within one of these, a process id and a start time name one process. A host name would not do: containers
/// share it.
std::string process_space() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code ignored;
  return fmt::format("{}/{}/{}", cluster::host_name(), boot,
                     fs::read_symlink("/proc/self/ns/pid", ignored).string());
}

/// Empty if the process has ended.
std::string start_time(int pid) {
  const auto process = cluster::find_process(pid);
  return process ? process->start_ticks : "";
}

struct Holder {
  /// A released lock is an empty file.
  explicit Holder(const fs::path& file) {
    std::ifstream(file) >> pid >> started >> space;  // Opening also refreshes what NFS has cached of it.
    std::error_code ignored;
    renewed = fs::last_write_time(file, ignored);
  }

  bool is_elsewhere() const { return !space.empty() && space != process_space(); }
  bool lives_here() const { return space == process_space() && start_time(pid) == started; }
  std::string host() const { return space.substr(0, space.find('/')); }

  int pid = 0;
  std::string started;
  std::string space;
  fs::file_time_type renewed;
};

fs::path lock_file(const fs::path& folder, long number) {
  return folder / "state" / fmt::format("lock.{}", number);
}

/// 0 if there is none.
long newest_lock(const fs::path& folder) {
  long newest = 0;
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder / "state", ignored)) {
    if (entry.stem() == "lock")
      newest = std::max(newest, std::strtol(entry.filename().c_str() + 5, nullptr, 10));
  }
  return newest;
}

/// Whether the file is a lock, held or released, rather than something of the user's.
bool is_lock(const fs::path& file) {
  std::error_code missing;
  return fs::is_regular_file(file) &&
         (Holder(file).space.find('/') != std::string::npos || fs::file_size(file, missing) == 0);
}

/// Watches for a renewal, rather than comparing two hosts' clocks.
bool is_renewed(const fs::path& file, const Holder& holder, double lease_seconds) {
  log::info(fmt::format("Waiting up to {:.0f} s to see if the run on {} is still going", lease_seconds,
                        holder.host()));
  for (const Stopwatch stopwatch; stopwatch.seconds() < lease_seconds;) {
    std::this_thread::sleep_for(Seconds(lease_seconds / kRenewalsPerLease / 4));
    if (const Holder now(file); now.renewed != holder.renewed) return now.is_elsewhere();
  }
  return false;
}

bool create(const fs::path& file) {
  const AtomicFile scratch(file);
  write_file(scratch.draft(), fmt::format("{} {} {}\n", getpid(), start_time(getpid()), process_space()));
  std::error_code error;
  fs::create_hard_link(scratch.draft(), file, error);
  if (error && error != std::errc::file_exists) throw fs::filesystem_error("cannot lock", file, error);
  return !error;
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder, double lease_seconds) {
  while (file_.empty()) {
    const long newest = newest_lock(folder);
    // A rival may remove the lock at any moment, so it is looked for again.
    if (!is_lock(lock_file(folder, newest)) && is_taken(lock_file(folder, newest)))
      refuse_foreign(lock_file(folder, newest));
    const Holder holder(lock_file(folder, newest));
    if (holder.lives_here() ||
        (holder.is_elsewhere() && is_renewed(lock_file(folder, newest), holder, lease_seconds))) {
      throw UserError(folder.string(),
                      fmt::format("is in use by process {} on {}; wait for that run, or give another --out",
                                  holder.pid, holder.host()));
    }
    if (create(lock_file(folder, newest + 1)) && newest_lock(folder) == newest + 1) {
      file_ = lock_file(folder, newest + 1);
      fs::remove(lock_file(folder, newest));
    }
  }
  renewer_ = repeat_every(lease_seconds / kRenewalsPerLease,
                          [this] { utimensat(AT_FDCWD, file_.c_str(), nullptr, 0); });
}

bool FolderLock::was_ever_held(const fs::path& folder) {
  return is_lock(lock_file(folder, newest_lock(folder)));
}

FolderLock::~FolderLock() {
  renewer_ = {};
  std::error_code ignored;
  fs::resize_file(file_, 0, ignored);  // Removing it would let the numbers start again beneath a slow rival.
}

bool FolderLock::is_held(const fs::path& folder) {
  const fs::path file = lock_file(folder, newest_lock(folder));
  const Holder holder(file);
  if (!holder.is_elsewhere()) return holder.lives_here();
  const Seconds age = fs::file_time_type::clock::now() - holder.renewed;
  return std::abs(age.count()) < kLeaseSeconds || is_renewed(file, holder, kLeaseSeconds / 3);
}

}  // namespace cocktail::engine
