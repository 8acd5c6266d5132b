#include "engine/replacement.hpp"

#include <unistd.h>

#include "core/attic.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "engine/results.hpp"
#include "engine/stored_results.hpp"

namespace cocktail::engine {
namespace {

namespace fs = std::filesystem;

/// Those of pairs of talkers. rmdir leaves a folder that holds anything, and a link to one.
void remove_empty_folders(const StoredResults& gone) {
  for (const fs::path name : gone.weights) {
    if (name.parent_path() != "weights") rmdir((gone.folder / name.parent_path()).c_str());
  }
}

void set_aside(const StoredResults& earlier, const fs::path& output) {
  constexpr size_t kIdDigits = 8;
  const fs::path id = fs::path(earlier.digest.substr(0, kIdDigits)).filename();
  const fs::path attic = move_aside(earlier.folder, earlier.files(), output / kAttic / id);
  log::warning(fmt::format("{} held results that this run does not contain. They are now in {}",
                           earlier.folder.string(), attic.string()));
}

}  // namespace

void refuse_foreign(const fs::path& path) {
  throw UserError(
      path.string(),
      "is in the way, and nothing shows that `cocktail run` wrote it; move it, or give another --out");
}

void check_room(const fs::path& folder, const std::vector<std::string>& names,
                const std::function<std::string(const std::string& name)>& new_hash) {
  const auto present = find_results(folder);
  if (present) {
    for (const std::string& name : present->weights) refuse_linked(folder, name);
  }
  for (const std::string& name : names) {
    const fs::path path = folder / name;
    if (is_taken(path.parent_path()) && !fs::is_directory(path.parent_path()))
      refuse_foreign(path.parent_path());
    refuse_linked(folder, name);
    if (!is_taken(path)) continue;
    const bool is_ours =
        fs::is_regular_file(path) && ((present && present->names(name)) || hash_file(path) == new_hash(name));
    if (!is_ours) refuse_foreign(path);
  }
}

fs::path put_in_place(const fs::path& staging, const fs::path& folder) {
  const auto fresh = find_results(staging);
  if (!fresh) throw InternalError("no results were gathered");
  const auto present = find_results(folder);
  const auto unfinished = find_results(folder / kUnfinished);
  const bool on_top = fresh->complete || !present || (!present->complete && fresh->contains(*present));
  const fs::path target = on_top ? folder : folder / kUnfinished;

  std::vector<std::string> waiting = fresh->weights;
  std::erase_if(waiting, [&](const std::string& name) { return !fs::exists(staging / name); });
  check_room(target, waiting, [&](const std::string& name) { return hash_file(staging / name); });

  if (unfinished && !fresh->contains(*unfinished)) {
    set_aside(*unfinished, folder);
  } else if (unfinished && on_top) {
    for (const std::string& name : unfinished->files()) fs::remove(unfinished->folder / name);
  }
  if (unfinished && on_top) {
    remove_empty_folders(*unfinished);
    rmdir((unfinished->folder / "weights").c_str());
    rmdir(unfinished->folder.c_str());
  }
  if (present && on_top && !fresh->contains(*present)) {
    set_aside(*present, folder);
    remove_empty_folders(*present);
  }

  // Any weights still there are the same as the new ones, so each rename leaves the folder consistent.
  waiting.emplace_back(kResultsFile);
  for (const std::string& name : waiting) {
    fs::create_directories((target / name).parent_path());
    move_file(staging / name, target / name);
  }
  return target / kResultsFile;
}

}  // namespace cocktail::engine
