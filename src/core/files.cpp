#include "core/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>
#include <thread>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"

namespace cocktail {

namespace fs = std::filesystem;

fs::path expand_home(std::string path) {
  if (const char* home = std::getenv("HOME"); home != nullptr && (path == "~" || path.starts_with("~/"))) {
    path.replace(0, 1, home);
  }
  return path;
}

std::ifstream open_for_reading(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw UserError(path.string(), "cannot be read: " + error.message());
  if (!fs::is_regular_file(status)) throw UserError(path.string(), "is not a file; give the path of one");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw UserError(path.string(), "cannot be read: " + std::generic_category().message(errno));
  file.exceptions(std::ios::badbit);
  return file;
}

std::string read_file(const fs::path& path, size_t max_bytes) {
  open_for_reading(path);  // Its message is clearer than file_size's.
  const size_t size = fs::file_size(path);
  if (size > max_bytes) {
    throw UserError(path.string(), fmt::format("has {} bytes; the limit is {}", size, max_bytes));
  }
  return read_part(path, 0, size);
}

std::string read_part(const fs::path& path, size_t offset, size_t count) {
  std::ifstream file = open_for_reading(path);
  std::string bytes(count, '\0');
  bytes.resize(
      file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

AtomicFile::AtomicFile(fs::path destination) : destination_(std::move(destination)), draft_(destination_) {
  // Opening a random_device is slow in a virtual machine, so it only gives the first number.
  static std::atomic<uint64_t> number = uint64_t{std::random_device()()} << 32 | std::random_device()();
  draft_ += fmt::format(".{:016x}.part", number++);
  fs::create_directories(fs::absolute(destination_).parent_path());
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void AtomicFile::commit() {
  const int descriptor = open(draft_.c_str(), O_RDONLY);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) throw std::system_error(error, std::generic_category(), destination_.string());
  fs::rename(draft_, destination_);
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile target(path);
  std::ofstream file(target.draft(), std::ios::binary);
  file << bytes;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), path.string());
  target.commit();
}

bool is_taken(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

void move_file(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (!error) return;
  if (error != std::errc::cross_device_link) throw fs::filesystem_error("cannot move", from, to, error);
  AtomicFile copy(to);
  fs::copy_file(from, copy.draft());
  copy.commit();
  fs::remove(from);
}

std::set<std::string> list_folder(const fs::path& folder) {
  std::set<std::string> names;
  if (!fs::is_directory(folder)) return names;
  for (const fs::path& entry : fs::directory_iterator(folder)) names.insert(entry.filename());
  return names;
}

void outwait_cached_miss(const fs::path& path) {
  constexpr double kLongestSeconds = 90;
  const Stopwatch stopwatch;
  // Opening the folder makes Linux check what it has cached of it, so the second look-up usually succeeds.
  while (!is_taken(path) && list_folder(path.parent_path()).contains(path.filename()) && !is_taken(path) &&
         stopwatch.seconds() < kLongestSeconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "cocktail-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace cocktail
