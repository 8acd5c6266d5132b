#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// A corpus on disk, as LibriSpeech, LibriTTS and VCTK ship it.
namespace cocktail::attention {

struct TalkerFolder {
  std::string name;
  std::filesystem::path path;
  std::vector<std::filesystem::path> files;
};

/// The talkers within these folders, in natural order within each. Refuses recordings that lie beside the
/// talkers' folders, and a name that occurs twice.
std::vector<TalkerFolder> find_talkers(const std::vector<std::filesystem::path>& folders);

/// A number for each of a talker's files, which rises with each new subfolder.
std::vector<int64_t> sessions_of(const TalkerFolder& talker);

}  // namespace cocktail::attention
