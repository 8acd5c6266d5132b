#include "studies/attention/corpus/talker_folders.hpp"

#include <algorithm>
#include <map>

#include "audio/sound.hpp"
#include "core/errors.hpp"
#include "studies/attention/corpus/sexes.hpp"

namespace cocktail::attention {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxTalkers = 20'000;

/// VCTK recorded each sentence with two microphones at once, so one could pass for other speech beside the
/// other.
bool is_second_microphone(const fs::path& file) {
  std::string stem = file.stem();
  if (!stem.ends_with("_mic2")) return false;
  stem.back() = '1';
  return fs::exists(file.parent_path() / (stem + file.extension().string()));
}

/// A corpus's top folder holds parts such as train-clean-100, each of which would pass for one talker.
void refuse_top_folder(const fs::path& folder, const std::vector<TalkerFolder>& talkers) {
  for (const char* name : {"SPEAKERS.TXT", "SPEAKERS.txt", "speaker-info.txt"}) {
    if (!fs::exists(folder / name)) continue;
    const SexLabels listed(folder / name);
    if (std::ranges::any_of(talkers, [&](const TalkerFolder& talker) { return listed.has(talker.name); }))
      continue;
    throw UserError(folder.string(),
                    fmt::format("holds no talker that its {} lists; name the folder that holds "
                                "the talkers' folders, such as {}",
                                name, talkers[0].path.string()));
  }
}

std::vector<TalkerFolder> talkers_in(const fs::path& folder) {
  if (!fs::is_directory(folder))
    throw UserError(folder.string(), "is a file; a corpus is a folder of talkers' folders");
  std::vector<TalkerFolder> talkers;
  for (const fs::path& file : audio::find_recordings(folder)) {
    const fs::path within = file.lexically_relative(folder);
    if (!within.has_parent_path()) {
      throw UserError(folder.string(),
                      fmt::format("holds {} outside any talker's folder; a corpus needs one folder "
                                  "for each talker, as in anna/one.wav and ben/two.wav",
                                  within.string()));
    }
    const std::string name = *within.begin();
    if (talkers.empty() || talkers.back().name != name) talkers.push_back({name, folder / name});
    if (!is_second_microphone(file)) talkers.back().files.push_back(file);
  }
  refuse_top_folder(folder, talkers);
  return talkers;
}

}  // namespace

std::vector<TalkerFolder> find_talkers(const std::vector<fs::path>& folders) {
  std::vector<TalkerFolder> talkers;
  std::map<std::string, fs::path> seen;
  for (const fs::path& folder : folders) {
    for (TalkerFolder& talker : talkers_in(folder)) {
      if (const auto [first, fresh] = seen.emplace(talker.name, talker.path); !fresh) {
        throw UserError(
            talker.path.string(),
            fmt::format("has the same name as {}; give each talker one folder", first->second.string()));
      }
      talkers.push_back(std::move(talker));
    }
    if (talkers.size() > kMaxTalkers)
      throw UserError(folder.string(),
                      fmt::format("brings the talkers to over {}, which is the limit", kMaxTalkers));
  }
  return talkers;
}

std::vector<int64_t> sessions_of(const TalkerFolder& talker) {
  std::vector<int64_t> sessions;
  for (size_t file = 0; file < talker.files.size(); ++file) {
    const bool moved = file > 0 && talker.files[file].parent_path() != talker.files[file - 1].parent_path();
    sessions.push_back(file == 0 ? 0 : sessions.back() + (moved ? 1 : 0));
  }
  return sessions;
}

}  // namespace cocktail::attention
