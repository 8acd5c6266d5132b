#include "engine/results.hpp"

#include <limits>

namespace cocktail::engine {
namespace {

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

/// Returns whether all tasks have finished.
bool write_tasks(const Workspace& workspace, store::Writer& results) {
  const int count = workspace.graph.size();
  std::vector<std::string> names(count), keys(count), hosts(count), devices(count), versions(count);
  std::vector<int64_t> ranks(count, -1), threads(count);
  std::vector<double> seconds(count, std::numeric_limits<double>::quiet_NaN());
  bool complete = true;
  for (TaskId id = 0; id < count; ++id) {
    names[id] = workspace.graph[id].name;
    keys[id] = workspace.graph.key(id);
    if (!workspace.finished(id)) {
      complete = false;
      continue;
    }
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
  return complete;
}

}  // namespace

std::filesystem::path write_results(const Sweep& sweep, const Workspace& workspace, const InputHashes& inputs,
                                    std::ostream& summary) {
  std::filesystem::path path = workspace.folder / "results.h5";
  store::Writer results(path);
  results.attribute("/", "format", std::string("cocktail"));
  results.attribute("/", "format_version", kFormatVersion);
  for (const auto& [name, value] : sweep.attributes) results.attribute("/", name, value);
  write_inputs(inputs, results);
  results.attribute("/", "complete", int64_t{write_tasks(workspace, results) ? 1 : 0});
  for (const auto& study : sweep.studies) study->gather(workspace, results, summary);
  results.commit();
  return path;
}

bool results_are_of(const std::filesystem::path& folder, const std::string& digest) {
  const std::filesystem::path path = folder / "results.h5";
  return store::is_whole(path) && store::Reader(path).has("/run") &&
         store::Reader(path).attribute<std::string>("/run", "digest") == digest;
}

}  // namespace cocktail::engine
