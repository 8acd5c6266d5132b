#pragma once

// Failures reach us as exceptions; HighFive would also print its own as it unwinds.
#define HIGHFIVE_LOG_LEVEL 100

#include <highfive/highfive.hpp>
#include <mutex>

/// What the reader and the writer share. Not for use outside store/.
namespace cocktail::store {

/// Clusters often have an HDF5 that is not thread-safe, so every call into it holds this lock.
inline std::unique_lock<std::recursive_mutex> lock_library() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  H5dont_atexit();  // Its clean-up crashes on a file that a full disk kept it from closing.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // Errors become exceptions, so HDF5 need not print them.
  return lock;
}

inline HighFive::FileAccessProps access_properties() {
  HighFive::FileAccessProps properties;
  properties.add(HighFive::FileVersionBounds(H5F_LIBVER_V18, H5F_LIBVER_V110));  // h5dump 1.10 opens these.
  // Files never change once they have their name, and locks fail on some network file systems.
  H5Pset_file_locking(properties.getId(), false, true);
  return properties;
}

}  // namespace cocktail::store
