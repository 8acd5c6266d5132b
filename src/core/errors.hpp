#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>

namespace cocktail {

/// Bad input or usage. The message says where, what was found and what would work.
class UserError : public std::runtime_error {
 public:
  UserError(std::string_view where, std::string_view problem)
      : std::runtime_error(fmt::format("{}: {}", where, problem)) {}
};

/// A bug in this program.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(std::string_view problem)
      : std::logic_error(fmt::format("internal error: {}", problem)) {}
};

inline void ensure(bool condition, std::string_view problem) {
  if (!condition) throw InternalError(problem);
}

enum class ExitStatus { kDone = 0, kTaskFailed = 1, kBadInput = 2, kStopped = 75 };

}  // namespace cocktail
