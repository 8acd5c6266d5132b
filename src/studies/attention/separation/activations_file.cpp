#include "studies/attention/separation/activations_file.hpp"

#include <chrono>

#include "core/errors.hpp"
#include "core/files.hpp"
#include "models/windows.hpp"

namespace cocktail::attention {
namespace {

namespace fs = std::filesystem;
namespace chrono = std::chrono;

/// A file of gigabytes is slow to hash. So it holds the time of modification that it was given, in seconds
/// since 1970, and any change to it, such as adding an analysis, shows as another time.
constexpr const char* kStamp = "activations_written_s";

bool is_as_written(const fs::path& path) {
  try {
    const chrono::sys_seconds stamp(chrono::seconds(store::Reader(path).attribute<int64_t>("/", kStamp)));
    return chrono::file_clock::to_sys(fs::last_write_time(path)) == stamp;
  } catch (const std::exception&) {
    return false;
  }
}

fs::path checked_for_room(const fs::path& path) {
  if (is_taken(path) && !(fs::is_regular_file(path) && is_as_written(path))) {
    throw UserError(
        path.string(),
        "is in the way, and is not a file of activations as this command left it; move it, or give the "
        "output another name");
  }
  return path;
}

store::Writer open_writer(const fs::path& path) {
  try {
    return store::Writer(checked_for_room(path));
  } catch (const std::system_error& error) {
    throw UserError(path.string(), fmt::format("cannot be written ({})", error.code().message()));
  }
}

}  // namespace

ActivationsFile::ActivationsFile(fs::path path) : path_(std::move(path)), writer_(open_writer(path_)) {}

ActivationsFile::Sink ActivationsFile::add_series(const std::string& group, const std::string& name,
                                                  const store::Dimensions& dimensions, int64_t columns) {
  const std::string path = group + "/" + name;
  const auto shape = dimensions | std::views::transform(&store::Dimension::size);
  // Each piece then fills one chunk.
  writer_.reserve_series(path, {shape.begin(), shape.end()}, models::Windows::kAtOnce * columns / 2);
  for (unsigned axis = 0; axis < dimensions.size(); ++axis)
    writer_.attach_scale(path, axis, group + "/" + dimensions[axis].name);
  bytes_ += sizeof(float) * store::cells_of(dimensions);
  return [this, path](int64_t first_column, const at::Tensor& piece) {
    writer_.fill_series(path, first_column, {piece.data_ptr<float>(), static_cast<size_t>(piece.numel())});
  };
}

void ActivationsFile::check_space() const {
  // Some network file systems give no figures.
  std::error_code unknown;
  const fs::space_info space = fs::space(fs::absolute(path_).parent_path(), unknown);
  if (space.capacity == 0 || bytes_ <= space.available) return;
  throw UserError(
      path_.string(),
      fmt::format("would take {:.2f} GB, and its disk has {:.2f} GB free; store fewer --stages, since the "
                  "lowest take the most, or write it elsewhere",
                  static_cast<double>(bytes_) / 1e9, static_cast<double>(space.available) / 1e9));
}

void ActivationsFile::commit() {
  // Some file systems keep only even seconds. The stamp lies in the past, so that no later change can share
  // it.
  using Tick = chrono::duration<int64_t, std::ratio<2>>;
  const chrono::sys_seconds stamp = chrono::floor<Tick>(chrono::system_clock::now()) - Tick(1);
  writer_.attribute("/", kStamp, int64_t{stamp.time_since_epoch().count()});
  checked_for_room(path_);
  writer_.commit();
  std::error_code refused;  // The file is then never replaced, which loses nothing.
  fs::last_write_time(path_, chrono::file_clock::from_sys(stamp), refused);
}

}  // namespace cocktail::attention
