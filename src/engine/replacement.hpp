#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

/// How new results take the place of earlier ones.
namespace cocktail::engine {

/// The folder, within an output folder, for a run's partial results while earlier ones keep their place.
inline constexpr auto kUnfinished = "unfinished";

[[noreturn]] void refuse_foreign(const std::filesystem::path& path);

/// Throws UserError unless each of these weights files can be written in the folder without loss: because it
/// is absent, is named by the results.h5 there, or has the hash that `new_hash` gives for it.
void check_room(const std::filesystem::path& folder, const std::vector<std::string>& names,
                const std::function<std::string(const std::string& name)>& new_hash);

/// Moves the results.h5 and weights in `staging` into the output folder, and returns the new path of
/// results.h5.
///
/// Incomplete results go to unfinished/, unless all that they would replace is an incomplete part of
/// themselves. Earlier results that the new ones do not contain go to earlier/ID. A results.h5 never stands
/// beside another run's weights, and calling this again finishes a call that was interrupted.
std::filesystem::path put_in_place(const std::filesystem::path& staging, const std::filesystem::path& folder);

}  // namespace cocktail::engine
