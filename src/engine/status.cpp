#include "engine/status.hpp"

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "engine/changes.hpp"
#include "engine/lock.hpp"
#include "engine/results.hpp"

namespace cocktail::engine {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Activity, running, failed, summary, ran_out)

namespace {

namespace fs = std::filesystem;

fs::path task_list_file(const fs::path& folder) { return folder / "state/tasks.h5"; }
fs::path activity_file(const fs::path& folder) { return folder / "state/activity.h5"; }

Activity read_activity(const fs::path& folder) {
  if (!store::is_whole(activity_file(folder))) return {};
  const store::Reader file(activity_file(folder));
  return file.has("json") ? nlohmann::json::parse(file.array<std::string>("json")[0]).get<Activity>()
                          : Activity();
}

bool is_gathered(const fs::path& folder, const std::string& digest) {
  if (!store::is_whole(folder / kResultsFile)) return false;
  const store::Reader file(folder / kResultsFile);
  return file.has("/run") && file.attribute<std::string>("/run", "digest") == digest &&
         file.attribute<int64_t>("/", "complete") == 1;
}

}  // namespace

fs::path planning_marker(const fs::path& folder) { return folder / "state/planning"; }

void write_task_list(const Workspace& workspace, const InputHashes& inputs) {
  std::vector<std::string> names;
  std::vector<std::string> files;
  std::vector<std::string> keys;
  for (TaskId task = 0; task < workspace.graph.size(); ++task) {
    names.push_back(workspace.graph[task].name);
    keys.push_back(describe_key(workspace.graph[task]));
    files.push_back(workspace.task_file(task).lexically_relative(workspace.folder));
  }
  fs::remove(activity_file(workspace.folder));
  store::Writer file(task_list_file(workspace.folder));
  file.array("name", names);
  file.array("file", files);
  file.array("key", keys);
  std::vector<std::string> paths_and_hashes;
  for (const auto& [path, hash] : inputs) paths_and_hashes.insert(paths_and_hashes.end(), {path, hash});
  file.array("input", paths_and_hashes);
  file.attribute("/", "digest", workspace.graph.digest());
  file.commit();
}

TaskList read_task_list(const fs::path& folder) {
  if (!store::is_whole(task_list_file(folder))) return {};
  const store::Reader file(task_list_file(folder));
  const auto texts = [&](const char* name) {
    return file.has(name) ? file.array<std::string>(name) : std::vector<std::string>();
  };
  TaskList list{texts("name"), texts("file"), texts("key"), {}, file.attribute<std::string>("/", "digest")};
  const std::vector<std::string> inputs = texts("input");
  for (size_t i = 0; i + 1 < inputs.size(); i += 2) list.inputs[inputs[i]] = inputs[i + 1];
  return list;
}

void write_activity(const fs::path& folder, const Activity& activity) {
  try {
    store::Writer file(activity_file(folder));
    constexpr auto kMendText = nlohmann::json::error_handler_t::replace;
    file.array("json", std::array{nlohmann::json(activity).dump(-1, ' ', false, kMendText)});
    file.commit();
  } catch (const std::exception&) {
    std::error_code ignored;
    fs::remove(activity_file(folder), ignored);  // No news is better than old news.
  }
}

bool print_status(const fs::path& folder, std::ostream& out) {
  const bool live = FolderLock::is_held(folder);
  if (fs::exists(planning_marker(folder))) {
    out << (live ? "A run is reading its inputs.\n"
                 : "A run ended while reading its inputs; start it again.\n");
    return false;
  }
  const auto [names, files, keys, inputs, digest] = read_task_list(folder);
  if (digest.empty()) {
    throw UserError(folder.string(), "holds no sweep; give the folder that `cocktail run` had as --out");
  }
  const Activity activity = read_activity(folder);

  size_t done = 0, running = 0, failed = 0;
  for (TaskId task = 0; task < std::ssize(names); ++task) {
    if (store::is_whole(folder / files[task])) {
      ++done;
    } else if (activity.failed.contains(task)) {
      ++failed;
      out << fmt::format("failed   {}: {}\n", names[task], activity.failed.at(task));
    } else if (live && activity.running.contains(task)) {
      ++running;
      out << fmt::format("running  {} ({})\n", names[task], activity.running.at(task));
    }
  }
  out << fmt::format("{} done, {} running, {} failed, {} waiting\n", done, running, failed,
                     names.size() - done - running - failed);

  const bool complete = done == names.size() && is_gathered(folder, digest);
  if (complete) {
    out << fmt::format("Complete: {}\n", (folder / "results.h5").string());
  } else if (live) {
    out << fmt::format("Running{}{}\n", activity.summary.empty() ? "" : ": ", activity.summary);
  } else if (activity.ran_out && failed > 0) {
    // slurm/run_sweep.sh looks for these words, so as not to requeue.
    out << "Ended with failed tasks, and not running. The same `cocktail run` command tries them again.\n";
  } else {
    out << "Not complete, and not running. The same `cocktail run` command does the rest.\n";
  }
  return complete;
}

}  // namespace cocktail::engine
