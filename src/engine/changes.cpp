#include "engine/changes.hpp"

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "engine/status.hpp"

namespace cocktail::engine {
namespace {

constexpr size_t kLongestValue = 30;
constexpr size_t kMostFilesNamed = 10;
using Reasons = std::set<std::string>;
using Entries = std::map<std::string, std::string>;

Entries values_of(const std::string& description) {
  Entries values;
  std::istringstream lines(description);
  for (std::string name; std::getline(lines, name, '=');) std::getline(lines, values[name]);
  return values;
}

/// A task's name without the swept settings at its end.
std::string bare_name(const std::string& name) { return name.substr(0, name.find(" (")); }

Reasons differences(const Entries& before, const Entries& now) {
  Reasons reasons;
  Entries all = now;
  all.insert(before.begin(), before.end());
  for (const auto& [name, any] : all) {
    const auto value = [&](const Entries& of) { return of.contains(name) ? of.at(name) : "not set"; };
    if (value(before) == value(now)) continue;
    if (name == "revision") {
      reasons.insert("this version of cocktail computes it differently");
    } else if (name == "file") {
      reasons.insert("an input file changed");
    } else if (name == "seed" || value(before).starts_with('#') || value(now).starts_with('#')) {
      reasons.insert(name + " changed");
    } else {
      reasons.insert(fmt::format("{} is {} (before: {})", name, value(now), value(before)));
    }
  }
  return reasons;
}

void print_files(const InputHashes& before, const InputHashes& now, std::ostream& out) {
  // A file that has only moved changes no task.
  const auto lacking = [](const InputHashes& files, const InputHashes& others) {
    std::set<std::string> hashes;
    for (const auto& [path, hash] : others) hashes.insert(hash);
    std::vector<std::string> paths;
    for (const auto& [path, hash] : files) {
      if (!hashes.contains(hash)) paths.push_back(path);
    }
    return paths;
  };
  std::vector<std::string> lines;
  for (const std::string& path : lacking(now, before))
    lines.push_back(path + (before.contains(path) ? " has changed" : " is new"));
  for (const std::string& path : lacking(before, now)) {
    if (!now.contains(path)) lines.push_back(path + " is no longer read");
  }
  for (size_t i = 0; i < std::min(lines.size(), kMostFilesNamed); ++i) fmt::print(out, "  {}\n", lines[i]);
  if (lines.size() > kMostFilesNamed)
    fmt::print(out, "  and {} more files\n", lines.size() - kMostFilesNamed);
}

/// The tasks of a folder's last run.
class LastRun {
 public:
  explicit LastRun(TaskList list) : list_(std::move(list)), files_(list_.files.begin(), list_.files.end()) {
    for (size_t task = 0; task < list_.keys.size(); ++task) {
      by_name_[list_.names[task]] = task;
      by_bare_name_.emplace(bare_name(list_.names[task]), task);
    }
  }

  const InputHashes& inputs() const { return list_.inputs; }
  bool planned(const std::string& file) const { return files_.contains(file); }

  /// How a task differs from its namesake or, at a new point of a grid, from the most alike of those at other
  /// points.
  Reasons compare(const Task& task) const {
    constexpr int kMostCompared = 200;
    const Entries now = values_of(describe_key(task));
    if (by_name_.contains(task.name)) return differences(values_of(list_.keys[by_name_.at(task.name)]), now);
    std::optional<Reasons> fewest;
    auto [other, end] = by_bare_name_.equal_range(bare_name(task.name));
    for (int i = 0; other != end && i < kMostCompared; ++other, ++i) {
      const Reasons reasons = differences(values_of(list_.keys[other->second]), now);
      if (!fewest || reasons.size() < fewest->size()) fewest = reasons;
    }
    return fewest.value_or(Reasons());
  }

 private:
  TaskList list_;
  std::set<std::string> files_;
  std::map<std::string, size_t> by_name_;
  std::multimap<std::string, size_t> by_bare_name_;
};

}  // namespace

std::string describe_key(const Task& task) {
  Entries values = {{"revision", std::to_string(task.revision)}};
  for (const auto& [name, value] : task.settings.entries())
    values[name] += (values[name].empty() ? "" : ", ") + value;
  std::string text;
  for (const auto& [name, value] : values) {
    const bool is_readable = value.size() <= kLongestValue && value.find('\n') == std::string::npos;
    text += fmt::format("{}={}\n", name, is_readable ? value : "#" + hash_bytes(value));
  }
  return text;
}

void print_changes(const TaskGraph& graph, const InputHashes& inputs, const std::filesystem::path& folder,
                   std::ostream& out) {
  const LastRun last(read_task_list(folder));
  std::vector<Reasons> reasons(graph.size());
  // How many tasks of each kind have the same reasons.
  std::map<Reasons, std::map<std::string, int>> counts;
  int to_run = 0;
  for (TaskId task = 0; task < graph.size(); ++task) {
    const std::string file = "tasks/" + graph.file_name(task);
    if (store::is_whole(folder / file)) continue;
    Reasons& own = reasons[task];
    if (last.planned(file)) {
      own = {"the last run did not finish it"};
    } else {
      // What changed in an input is the root cause, and often changes the task's own key too.
      for (const TaskId need : graph.needs(task)) own.insert(reasons[need].begin(), reasons[need].end());
      own.merge(last.compare(graph[task]));
      if (own.empty()) own = {"it is new to this folder"};
    }
    ++counts[own][graph[task].kind];
    ++to_run;
  }
  fmt::print(out, "{}: {} of {} tasks are reused, and {} would run.\n", folder.string(),
             graph.size() - to_run, graph.size(), to_run);
  for (const auto& [why, kinds] : counts) {
    std::vector<std::string> tasks;
    for (const auto& [kind, count] : kinds) tasks.push_back(fmt::format("{} {}", count, kind));
    fmt::print(out, "  {}, because {}\n", fmt::join(tasks, ", "), fmt::join(why, "; "));
  }
  if (to_run > 0 && !last.inputs().empty()) print_files(last.inputs(), inputs, out);
}

}  // namespace cocktail::engine
