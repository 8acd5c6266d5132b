#include "store/reader.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/errors.hpp"
#include "core/files.hpp"
#include "store/library.hpp"

namespace cocktail::store {

struct Reader::State {
  std::filesystem::path path;
  HighFive::File file;
};

Reader::Reader(const std::filesystem::path& path) {
  outwait_cached_miss(path);
  const auto lock = lock_library();
  static const HighFive::FileAccessProps properties = access_properties();
  state_.reset(new State{path, HighFive::File(path, HighFive::File::ReadOnly, properties)}, [](State* state) {
    const auto closing = lock_library();
    delete state;
  });
}

bool Reader::has(const std::string& name) const {
  const auto lock = lock_library();
  return state_->file.exist(name);
}

std::vector<size_t> Reader::shape(const std::string& name) const {
  const auto lock = lock_library();
  return state_->file.getDataSet(name).getDimensions();
}

template <class T>
std::vector<T> Reader::array(const std::string& name) const {
  const auto lock = lock_library();
  const HighFive::DataSet dataset = state_->file.getDataSet(name);
  std::vector<T> values(dataset.getElementCount());
  if (values.empty()) return values;
  if constexpr (std::is_same_v<T, std::string>) {
    dataset.reshapeMemSpace({values.size()}).read(values);
  } else {
    dataset.read_raw(values.data());
  }
  return values;
}

std::shared_ptr<const float> Reader::map(const std::string& name) const {
  const auto lock = lock_library();
  const HighFive::DataSet dataset = state_->file.getDataSet(name);
  ensure(dataset.getDataType() == HighFive::create_datatype<float>(), name + " does not hold floats");
  const size_t offset = dataset.getOffset();
  const size_t length = offset + dataset.getElementCount() * sizeof(float);
  const int descriptor = open(state_->path.c_str(), O_RDONLY);
  void* start = descriptor < 0 ? MAP_FAILED : mmap(nullptr, length, PROT_READ, MAP_SHARED, descriptor, 0);
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (start == MAP_FAILED) throw std::system_error(error, std::generic_category(), state_->path.string());
  return {reinterpret_cast<const float*>(static_cast<const char*>(start) + offset),
          [start, length](const float*) { munmap(start, length); }};
}

template <class T>
T Reader::attribute(const std::string& object, const std::string& name) const {
  const auto lock = lock_library();
  const HighFive::File& file = state_->file;
  if (object == "/")
    return file.getAttribute(name).read<T>();  // Saves look-ups that tiny tasks would notice.
  const bool on_dataset = file.getObjectType(object) == HighFive::ObjectType::Dataset;
  return (on_dataset ? file.getDataSet(object).getAttribute(name) : file.getGroup(object).getAttribute(name))
      .template read<T>();
}

bool is_whole(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  try {
    return Reader(path).has("/");
  } catch (const HighFive::Exception&) {
    return false;
  }
}

std::string hdf5_version() { return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE); }

template std::vector<uint8_t> Reader::array(const std::string&) const;
template std::vector<int64_t> Reader::array(const std::string&) const;
template std::vector<float> Reader::array(const std::string&) const;
template std::vector<double> Reader::array(const std::string&) const;
template std::vector<std::string> Reader::array(const std::string&) const;
template int64_t Reader::attribute(const std::string&, const std::string&) const;
template double Reader::attribute(const std::string&, const std::string&) const;
template std::string Reader::attribute(const std::string&, const std::string&) const;

}  // namespace cocktail::store
