#include "store/writer.hpp"

#include <hdf5_hl.h>
#include <unicode/unistr.h>

#include <cerrno>
#include <numeric>
#include <system_error>

#include "core/errors.hpp"
#include "core/files.hpp"
#include "store/library.hpp"

namespace cocktail::store {
namespace {

/// One stray byte, as in a file name in Latin-1, would make the whole file unreadable from Python.
std::string storable(const std::string& text) {
  std::string valid;
  return icu::UnicodeString::fromUTF8(text).toUTF8String(valid);
}

template <class Number>
Number storable(Number value) {
  return value;
}

/// Runs a call that writes, and names the cause if the system refused; HDF5 says only "Write failed".
template <class Call>
void writing(const AtomicFile& target, Call call) {
  errno = 0;
  try {
    call();
  } catch (const HighFive::Exception&) {
    if (errno == 0) throw;
    throw std::system_error(errno, std::generic_category(), target.draft().parent_path().string());
  }
}

}  // namespace

struct Writer::State {
  explicit State(const std::filesystem::path& path) : target(path) {
    HighFive::FileAccessProps properties = access_properties();
    H5Pset_alignment(properties.getId(), 64, 64);  // So that arrays can be mapped into memory.
    // Otherwise small arrays are written only as they are closed, where a failure goes unreported.
    H5Pset_sieve_buf_size(properties.getId(), 0);
    writing(target, [&] {
      file = std::make_unique<HighFive::File>(target.draft(), HighFive::File::Truncate, properties);
    });
  }

  AtomicFile target;
  std::unique_ptr<HighFive::File> file;
};

Writer::Writer(const std::filesystem::path& path) {
  const auto lock = lock_library();
  state_ = std::make_unique<State>(path);
}

Writer::~Writer() {
  const auto lock = lock_library();
  state_.reset();
}

template <class T>
void Writer::write(const std::string& name, std::span<const T> values, const std::vector<size_t>& shape) {
  ensure(values.size() == std::reduce(shape.begin(), shape.end(), size_t{1}, std::multiplies()),
         name + " does not fill its shape");
  const auto lock = lock_library();
  const auto space = shape.empty() ? HighFive::DataSpace::Scalar() : HighFive::DataSpace(shape);
  HighFive::DataSet dataset = state_->file->createDataSet<T>(name, space);
  if (values.empty()) return;
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<std::string> texts(values.size());
    std::vector<const char*> pointers(values.size());
    for (size_t i = 0; i < values.size(); ++i) pointers[i] = (texts[i] = storable(values[i])).c_str();
    writing(state_->target, [&] { dataset.write_raw(pointers.data(), dataset.getDataType()); });
  } else {
    writing(state_->target, [&] { dataset.write_raw(values.data()); });
  }
}

void Writer::reserve(const std::string& name, const std::vector<size_t>& shape) {
  const auto lock = lock_library();
  state_->file->createDataSet<float>(name, HighFive::DataSpace(shape));
}

void Writer::fill(const std::string& name, size_t index, std::span<const float> values) {
  const auto lock = lock_library();
  const HighFive::DataSet dataset = state_->file->getDataSet(name);
  std::vector<size_t> count = dataset.getDimensions();
  ensure(values.size() * count[0] == dataset.getElementCount(), name + " is given a part of the wrong size");
  std::vector<size_t> start(count.size());
  start[0] = index;
  count[0] = 1;
  writing(state_->target, [&] { dataset.select(start, count).write_raw(values.data()); });
}

void Writer::reserve_series(const std::string& name, const std::vector<size_t>& shape, size_t chunk_length) {
  const auto lock = lock_library();
  std::vector<hsize_t> chunk(shape.begin(), shape.end());
  chunk.back() = std::min(shape.back(), chunk_length);
  HighFive::DataSetCreateProps properties;
  properties.add(HighFive::Chunking(chunk));
  state_->file->createDataSet<float>(name, HighFive::DataSpace(shape), properties);
}

void Writer::fill_series(const std::string& name, size_t start, std::span<const float> values) {
  const auto lock = lock_library();
  // A cached chunk would be written only as the array is closed, where a failure goes unreported.
  HighFive::DataSetAccessProps uncached;
  uncached.add(HighFive::Caching(0, 0));
  const HighFive::DataSet dataset = state_->file->getDataSet(name, uncached);
  std::vector<size_t> count = dataset.getDimensions();
  const size_t across = dataset.getElementCount() / count.back();
  ensure(values.size() % across == 0, name + " is given a stretch of the wrong size");
  std::vector<size_t> offset(count.size());
  offset.back() = start;
  count.back() = values.size() / across;
  writing(state_->target, [&] { dataset.select(offset, count).write_raw(values.data()); });
}

void Writer::make_scale(const std::string& name) {
  const auto lock = lock_library();
  const std::string dimension = std::filesystem::path(name).filename();
  ensure(H5DSset_scale(state_->file->getDataSet(name).getId(), dimension.c_str()) >= 0,
         name + " is no scale");
}

void Writer::attach_scale(const std::string& name, unsigned axis, const std::string& scale) {
  const auto lock = lock_library();
  const HighFive::DataSet dataset = state_->file->getDataSet(name);
  const HighFive::DataSet labels = state_->file->getDataSet(scale);
  ensure(labels.getElementCount() == dataset.getDimensions().at(axis) &&
             H5DSattach_scale(dataset.getId(), labels.getId(), axis) >= 0,
         "cannot label " + name);
}

template <class T>
void Writer::attribute(const std::string& object, const std::string& name, const T& value) {
  const auto lock = lock_library();
  HighFive::File& file = *state_->file;
  if (object == "/") {  // Saves look-ups that tiny tasks would notice.
    file.createAttribute(name, storable(value));
  } else if (!file.exist(object)) {
    file.createGroup(object).createAttribute(name, storable(value));
  } else if (file.getObjectType(object) == HighFive::ObjectType::Dataset) {
    file.getDataSet(object).createAttribute(name, storable(value));
  } else {
    file.getGroup(object).createAttribute(name, storable(value));
  }
}

void Writer::commit() {
  {
    const auto lock = lock_library();
    writing(state_->target,
            [&] { state_->file->flush(); });  // Unlike closing, this throws when the disk is full.
    state_->file.reset();
  }
  state_->target.commit();
}

template void Writer::write(const std::string&, std::span<const uint8_t>, const std::vector<size_t>&);
template void Writer::write(const std::string&, std::span<const int64_t>, const std::vector<size_t>&);
template void Writer::write(const std::string&, std::span<const float>, const std::vector<size_t>&);
template void Writer::write(const std::string&, std::span<const double>, const std::vector<size_t>&);
template void Writer::write(const std::string&, std::span<const std::string>, const std::vector<size_t>&);
template void Writer::attribute(const std::string&, const std::string&, const int64_t&);
template void Writer::attribute(const std::string&, const std::string&, const double&);
template void Writer::attribute(const std::string&, const std::string&, const std::string&);

}  // namespace cocktail::store
