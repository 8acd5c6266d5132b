#include "engine/results.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

#include "core/files.hpp"
#include "engine/gather.hpp"
#include "engine/task_files.hpp"

namespace cocktail::engine {
namespace {

namespace fs = std::filesystem;

void write_inputs(const InputHashes& inputs, store::Writer& results) {
  if (inputs.empty()) return;
  std::vector<std::string> paths;
  std::vector<std::string> hashes;
  for (const auto& [path, hash] : inputs) {
    paths.push_back(path);
    hashes.push_back(hash);
  }
  results.scale("/run/input", paths);
  results.labelled("/run/input_hash", hashes, {"input"});
}

void write_tasks(const Workspace& workspace, const std::vector<bool>& finished, store::Writer& results) {
  const int count = workspace.graph.size();
  std::vector<std::string> names(count), keys(count), hosts(count), devices(count), versions(count);
  std::vector<int64_t> ranks(count, -1), threads(count);
  std::vector<double> seconds(count, std::numeric_limits<double>::quiet_NaN());
  for (TaskId id = 0; id < count; ++id) {
    names[id] = workspace.graph[id].name;
    keys[id] = workspace.graph.key(id);
    if (!finished[id]) continue;
    const store::Reader file = workspace.read(id);
    hosts[id] = file.attribute<std::string>("/", "host");
    devices[id] = file.attribute<std::string>("/", "device");
    versions[id] = file.attribute<std::string>("/", "code_version");
    ranks[id] = file.attribute<int64_t>("/", "rank");
    threads[id] = file.attribute<int64_t>("/", "threads");
    seconds[id] = file.attribute<double>("/", "seconds");
  }
  results.attribute("/run", "digest", workspace.graph.digest());
  results.scale("/run/task", names);
  results.labelled("/run/key", keys, {"task"});
  results.labelled("/run/rank", ranks, {"task"});
  results.labelled("/run/host", hosts, {"task"});
  results.labelled("/run/device", devices, {"task"});
  results.labelled("/run/code_version", versions, {"task"});
  results.labelled("/run/threads", threads, {"task"});
  results.labelled("/run/seconds", seconds, {"task"}, "s");
  results.attribute("/", "complete", int64_t{std::ranges::count(finished, false) == 0 ? 1 : 0});
}

void write_weights(const Workspace& workspace, const std::vector<bool>& finished, const fs::path& destination,
                   store::Writer& results) {
  std::vector<std::string> paths;
  for (const auto& [path, task] : weights_files(workspace.layout)) {
    if (!finished[task]) continue;
    write_file(destination / path, weights_of(workspace, task));
    paths.push_back(path);
  }
  if (!paths.empty()) results.scale("/run/weights_file", paths);
}

}  // namespace

std::vector<TaskId> write_results(const Sweep& sweep, const Workspace& workspace, const InputHashes& inputs,
                                  const fs::path& destination, std::ostream& summary) {
  for (;;) {
    const std::vector<bool> listed = listed_tasks(workspace);
    const std::vector<bool> finished = finished_tasks(workspace, listed);
    fs::remove_all(destination);
    store::Writer results(destination / kResultsFile);
    results.attribute("/", "format", std::string("cocktail"));
    results.attribute("/", "format_version", kFormatVersion);
    for (const auto& [name, value] : sweep.attributes) results.attribute("/", name, value);
    write_inputs(inputs, results);
    write_tasks(workspace, finished, results);
    write_weights(workspace, finished, destination, results);
    std::ostringstream lines;
    gather(sweep, workspace, finished, results, lines);
    // Studies pass over a missing file, so one that came or went meanwhile would make /run untrue.
    if (listed_tasks(workspace) != listed) continue;
    results.commit();
    summary << lines.str();
    std::vector<TaskId> missing;
    for (TaskId task = 0; task < workspace.graph.size(); ++task) {
      if (!finished[task]) missing.push_back(task);
    }
    return missing;
  }
}

std::string weights_of(const Workspace& workspace, TaskId task) {
  const std::vector<uint8_t> bytes = workspace.read(task).array<uint8_t>("weights");
  return {bytes.begin(), bytes.end()};
}

bool results_are_of(const std::filesystem::path& folder, const std::string& digest) {
  const std::filesystem::path path = folder / kResultsFile;
  return store::is_whole(path) && store::Reader(path).has("/run") &&
         store::Reader(path).attribute<std::string>("/run", "digest") == digest;
}

}  // namespace cocktail::engine
