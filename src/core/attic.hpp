#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cocktail {

/// The folder, within an output folder, that keeps what later commands have replaced.
inline constexpr auto kAttic = "earlier";

/// Moves those of `names` that exist in `folder` to `attic`, in order, and returns where they went. That is
/// `attic` with plus signs added if it holds any of the names already. Put last the file by which the others
/// are recognised, so that an interrupted move is taken up again.
std::filesystem::path move_aside(const std::filesystem::path& folder, std::vector<std::string> names,
                                 std::filesystem::path attic);

}  // namespace cocktail
