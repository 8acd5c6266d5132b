#include "engine/results.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

#include "core/files.hpp"
#include "engine/gather.hpp"

namespace cocktail::engine {
namespace {

namespace fs = std::filesystem;

std::optional<store::Reader> open_if_whole(const Workspace& workspace, TaskId task) {
  try {
    return workspace.read(task);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

/// Clears `finished` for a file that is not whole, so that each is opened once for both purposes.
store::Dataset describe_tasks(const Workspace& workspace, std::vector<bool>& finished) {
  const int count = workspace.graph.size();
  std::vector<std::string> names(count), keys(count), hosts(count), devices(count), versions(count);
  std::vector<int64_t> ranks(count, -1), threads(count);
  std::vector<double> seconds(count, std::numeric_limits<double>::quiet_NaN());
  for (TaskId id = 0; id < count; ++id) {
    names[id] = workspace.graph[id].name;
    keys[id] = workspace.graph.key(id);
    const auto whole = finished[id] ? open_if_whole(workspace, id) : std::nullopt;
    finished[id] = whole.has_value();
    if (!whole) continue;
    const store::Reader& file = *whole;
    hosts[id] = file.attribute<std::string>("/", "host");
    devices[id] = file.attribute<std::string>("/", "device");
    versions[id] = file.attribute<std::string>("/", "code_version");
    ranks[id] = file.attribute<int64_t>("/", "rank");
    threads[id] = file.attribute<int64_t>("/", "threads");
    seconds[id] = file.attribute<double>("/", "seconds");
  }
  const store::Dimensions by_task = {{"task", names.size()}};
  return store::Dataset()
      .attribute("digest", workspace.graph.digest())
      .scale("task", names)
      .array("key", keys, by_task)
      .array("rank", ranks, by_task)
      .array("host", hosts, by_task)
      .array("device", devices, by_task)
      .array("code_version", versions, by_task)
      .array("threads", threads, by_task)
      .array("seconds", seconds, by_task, "s");
}

/// Returns the files' paths from `destination`.
std::vector<std::string> write_weights(const Workspace& workspace, const std::vector<bool>& finished,
                                       const fs::path& destination) {
  std::vector<std::string> paths;
  for (const auto& [path, task] : weights_files(workspace.layout)) {
    if (!finished[task]) continue;
    write_file(destination / path, weights_of(workspace, task));
    paths.push_back(path);
  }
  return paths;
}

}  // namespace

std::vector<TaskId> write_results(const Sweep& sweep, const Workspace& workspace, const InputHashes& inputs,
                                  const fs::path& destination, std::ostream& summary) {
  for (;;) {
    const std::vector<bool> listed = workspace.listed();
    std::vector<bool> finished = listed;
    store::Dataset run = describe_tasks(workspace, finished);
    fs::remove_all(destination);
    store::Writer results(destination / kResultsFile);
    results.attribute("/", "format", std::string("cocktail"));
    results.attribute("/", "format_version", kFormatVersion);
    for (const auto& [name, value] : sweep.attributes) results.attribute("/", name, value);
    results.attribute("/", "complete", int64_t{std::ranges::count(finished, false) == 0 ? 1 : 0});
    if (!inputs.empty())
      run.scale("input", std::views::keys(inputs))
          .array("input_hash", std::views::values(inputs), {{"input", inputs.size()}});
    if (const auto paths = write_weights(workspace, finished, destination); !paths.empty())
      run.scale("weights_file", paths);
    run.publish(results, "/run");
    std::ostringstream lines;
    gather(sweep, workspace, finished, results, lines);
    // Studies pass over a missing file, so one that came or went meanwhile would make /run untrue.
    if (workspace.listed() != listed) continue;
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

}  // namespace cocktail::engine
