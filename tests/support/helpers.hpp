#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/errors.hpp"

namespace cocktail::test {

/// A folder that is removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "cocktail-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Matches a function that throws a UserError whose message has all these parts.
template <class... Parts>
auto refuses(const Parts&... parts) {
  return testing::ThrowsMessage<UserError>(testing::AllOf(testing::HasSubstr(parts)...));
}

/// The folder of public recordings and TextGrids, or empty if there is none.
inline std::filesystem::path test_data() {
  const char* folder = std::getenv("COCKTAIL_TEST_DATA");
  return folder == nullptr ? "" : folder;
}

}  // namespace cocktail::test
