#include <algorithm>
#include <set>

#include "audio/sound.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace cocktail::audio {
namespace {

namespace fs = std::filesystem;

/// Formats that libsndfile cannot read are listed too, so that they are refused rather than skipped.
bool named_as_audio(const fs::path& path) {
  static const std::set<std::string> extensions = {
      ".wav", ".wave", ".flac", ".mp3", ".mp2", ".ogg",  ".oga", ".opus", ".aif", ".aiff", ".aifc", ".au",
      ".snd", ".sph",  ".nist", ".caf", ".w64", ".rf64", ".m4a", ".m4b",  ".aac", ".wma",  ".webm", ".mp4",
      ".amr", ".3gp",  ".mka",  ".mov", ".wv",  ".ape",  ".shn", ".wv1",  ".wv2", ".bwf",  ".mpga", ".spx"};
  return extensions.contains(ascii_lower(path.extension().string()));
}

void collect(const fs::path& folder, std::set<fs::path>& visited, std::vector<fs::path>& files) {
  if (!visited.insert(fs::canonical(folder)).second) return;
  std::vector<fs::path> entries(fs::directory_iterator(folder), fs::directory_iterator{});
  std::ranges::sort(entries, natural_less, [](const fs::path& path) { return path.filename().string(); });
  for (const fs::path& entry : entries) {
    if (entry.filename().string().starts_with('.')) continue;
    if (fs::is_directory(entry)) {
      collect(entry, visited, files);
    } else if (named_as_audio(entry)) {
      files.push_back(entry);
    }
  }
}

}  // namespace

std::vector<fs::path> find_recordings(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::set<fs::path> visited;
  std::vector<fs::path> files;
  try {
    collect(path, visited, files);
  } catch (const fs::filesystem_error& error) {
    throw UserError(error.path1().string(), "cannot be read: " + error.code().message());
  }
  if (files.empty())
    throw UserError(path.string(), "holds no recordings; add WAV, FLAC, MP3, Ogg or Opus files");
  return files;
}

}  // namespace cocktail::audio
