#include "engine/output_folder.hpp"

#include <regex>

#include "core/attic.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "engine/replacement.hpp"
#include "engine/results.hpp"
#include "engine/stored_results.hpp"

namespace cocktail::engine {
namespace {

namespace fs = std::filesystem;

/// Where results are written before they take their place.
fs::path staging_folder(const fs::path& folder) { return folder / "state/gathering"; }

/// The user may have a state/ of their own. A run leaves its lock or its list of tasks in one that it has
/// used.
void check_state(const fs::path& folder) {
  const fs::path list = folder / "state/tasks.h5";
  for (const char* name : {"planning", "tasks.h5", "activity.h5", "gathering"}) {
    if (!is_taken(folder / "state" / name)) continue;
    if (FolderLock::was_ever_held(folder) || (store::is_whole(list) && store::Reader(list).has("file")))
      return;
    refuse_foreign(folder / "state" / name);
  }
}

void check_results(const fs::path& folder) {
  const bool has_unfinished = find_results(folder / kUnfinished).has_value();
  if (!find_results(folder) && !has_unfinished) return;
  for (const char* name : {kAttic, kUnfinished}) {
    if (is_taken(folder / name) && !fs::is_directory(folder / name)) refuse_foreign(folder / name);
  }
}

/// Removes the drafts that AtomicFile left of a run's own files when a process was killed.
void remove_drafts(const fs::path& folder) {
  static const std::regex draft(
      R"((results|tasks|activity|probe|[\w-]+-[0-9a-f]{32})\.h5\.[0-9a-f]{16}\.part)");
  for (const std::string& name : list_folder(folder)) {
    if (name.ends_with(".part") && std::regex_match(name, draft)) fs::remove(folder / name);
  }
}

}  // namespace

OutputFolder::OutputFolder(const Workspace& workspace) : workspace_(workspace) {
  const fs::path& folder = workspace.folder;
  check_state(folder);
  check_results(folder);
  lock_.emplace(folder);
  // Writing in each part shows now, rather than hours on, that it can be done.
  for (const char* part : {".", "tasks", "checkpoints", "weights", "state"}) {
    remove_drafts(folder / part);
    write_file(AtomicFile(folder / part / "probe.h5").draft(), "");
  }
  if (is_taken(staging_folder(folder) / kResultsFile)) put_in_place(staging_folder(folder), folder);
  fs::remove_all(staging_folder(folder));
}

void OutputFolder::check_room() const {
  std::vector<std::string> names;
  std::map<std::string, TaskId> tasks;
  for (const auto& [name, task] : weights_files(workspace_.layout)) {
    names.push_back(name);
    tasks[name] = task;
  }
  for (const fs::path& folder : {workspace_.folder, workspace_.folder / kUnfinished}) {
    engine::check_room(folder, names, [&](const std::string& name) {
      return workspace_.finished(tasks[name]) ? hash_bytes(weights_of(workspace_, tasks[name])) : "";
    });
  }
  const auto present = find_results(workspace_.folder);
  if (present && !present->tasks.empty() && present->digest != workspace_.graph.digest()) {
    log::info(fmt::format("{} is of another sweep or other inputs, and stays as it is during this run",
                          (workspace_.folder / kResultsFile).string()));
  }
}

OutputFolder::Gathered OutputFolder::gather(const Sweep& sweep, const InputHashes& inputs,
                                            std::ostream& summary) const {
  const fs::path staging = staging_folder(workspace_.folder);
  Gathered gathered;
  try {
    gathered.missing = write_results(sweep, workspace_, inputs, staging, summary);
  } catch (const std::exception&) {
    std::error_code ignored;
    fs::remove_all(staging, ignored);  // The disk may be full.
    throw;
  }
  try {
    gathered.results_file = put_in_place(staging, workspace_.folder);
  } catch (const UserError& error) {
    throw std::runtime_error(error.what());  // A file that came during the run is not bad input.
  }
  fs::remove_all(staging);
  return gathered;
}

}  // namespace cocktail::engine
