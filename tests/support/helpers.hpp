#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/errors.hpp"
#include "core/files.hpp"

namespace cocktail::test {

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
