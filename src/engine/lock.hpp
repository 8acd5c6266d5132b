#pragma once

#include <filesystem>
#include <thread>

namespace cocktail::engine {

/// Keeps a second run out of an output folder, with nothing but links and modification times, since flock
/// fails on many network file systems.
///
/// A lock is a file state/lock.N that names its holder, and the highest N counts. To take over is to create N
/// + 1, which only one rival can do. A holder on this host is alive if its process is; one elsewhere, as long
/// as it keeps touching the file.
class FolderLock {
 public:
  static constexpr double kLeaseSeconds = 30;

  /// Throws UserError if a live run holds the folder, or a foreign file is named like a lock. Waits out the
  /// lease of a silent one on another host.
  explicit FolderLock(const std::filesystem::path& folder, double lease_seconds = kLeaseSeconds);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// A lock that looks old by this host's clock, which may be wrong, is watched for a third of a lease.
  static bool is_held(const std::filesystem::path& folder);
  /// Whether a run has used the folder.
  static bool was_ever_held(const std::filesystem::path& folder);

 private:
  std::filesystem::path file_;
  std::jthread renewer_;
};

}  // namespace cocktail::engine
