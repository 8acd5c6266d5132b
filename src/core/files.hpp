#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <string_view>

namespace cocktail {

/// Replaces a leading `~` with the home folder.
std::filesystem::path expand_home(std::string path);

/// Opens a regular file, or throws a UserError that says why not.
std::ifstream open_for_reading(const std::filesystem::path& path);

/// A whole file. One longer than `max_bytes` is refused unread.
std::string read_file(const std::filesystem::path& path, size_t max_bytes);

/// Up to `count` bytes from `offset` on.
std::string read_part(const std::filesystem::path& path, size_t offset, size_t count);

/// A file that appears under its name whole or not at all.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Where to write: beside the destination, under a name unique to this attempt.
  const std::filesystem::path& draft() const { return draft_; }
  /// Flushes the closed draft to disk and renames it.
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path draft_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether anything has this name, be it only a broken link.
bool is_taken(const std::filesystem::path& path);

/// Renames a file, or copies and removes it if a linked folder puts the two paths on different disks.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// The names in a folder; none if there is no such folder.
std::set<std::string> list_folder(const std::filesystem::path& folder);

/// NFS remembers for up to a minute that a name was not found, even once another node has made the file. This
/// waits for as long as the folder lists the file and yet a look-up misses it.
void outwait_cached_miss(const std::filesystem::path& path);

/// A new folder that is removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace cocktail
