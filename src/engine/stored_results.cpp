#include "engine/stored_results.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "core/errors.hpp"
#include "core/files.hpp"
#include "engine/results.hpp"

namespace cocktail::engine {
namespace {

namespace fs = std::filesystem;

/// The first results files have no /run/weights_file, and name their weights through their tasks:
/// "attention/a+b/n6k3m3/1/mixture" wrote "weights/a+b/n6k3m3-repeat1.pt". Empty for a task without weights.
std::string weights_file_of(const std::string& task) {
  static const std::regex trains(R"(attention/([\w-]+\+[\w-]+/)?(?:features|([\w-]+)(?:/(\d+))?/mixture))");
  std::smatch parts;
  if (!std::regex_match(task, parts, trains)) return "";
  const std::string repeat = parts.str(3);
  return fmt::format("weights/{}{}{}.pt", parts.str(1), parts[2].matched ? parts.str(2) : "feature_net",
                     repeat.empty() || repeat == "0" ? "" : "-repeat" + repeat);
}

StoredResults read_stored(const fs::path& folder, const store::Reader& file) {
  StoredResults stored{folder, file.attribute<std::string>("/run", "digest"),
                       file.attribute<int64_t>("/", "complete") == 1};
  const auto names = file.array<std::string>("/run/task");
  const auto keys = file.array<std::string>("/run/key");
  const auto devices = file.array<std::string>("/run/device");
  const auto versions = file.array<std::string>("/run/code_version");
  const auto seconds = file.array<double>("/run/seconds");
  const bool lists_weights = file.has("/run/weights_file");
  if (lists_weights) stored.weights = file.array<std::string>("/run/weights_file");
  for (size_t task = 0; task < names.size(); ++task) {
    if (std::isnan(seconds.at(task))) continue;
    stored.tasks.insert(fmt::format("{} {} {}", keys.at(task), devices.at(task), versions.at(task)));
    if (!lists_weights) stored.weights.push_back(weights_file_of(names[task]));
  }
  // Whatever the file says, nothing outside weights/ is ours.
  std::erase_if(stored.weights, [](const std::string& name) {
    return !fs::path(name).lexically_normal().string().starts_with("weights/");
  });
  return stored;
}

}  // namespace

std::vector<std::string> StoredResults::files() const {
  std::vector<std::string> all = weights;
  all.emplace_back(kResultsFile);
  return all;
}

bool StoredResults::names(const std::string& weights_file) const {
  return std::ranges::find(weights, weights_file) != weights.end();
}

bool StoredResults::contains(const StoredResults& other) const {
  // A file that is missing on either side was removed by the user, or moved by a run that was then killed.
  const auto has_same = [&](const std::string& name) {
    if (!fs::exists(other.folder / name)) return true;
    return names(name) &&
           (!fs::exists(folder / name) || hash_file(folder / name) == hash_file(other.folder / name));
  };
  return std::ranges::includes(tasks, other.tasks) && std::ranges::all_of(other.weights, has_same);
}

void refuse_linked(const fs::path& folder, const std::string& name) {
  const fs::path path = folder / name;
  if (fs::is_symlink(path)) {
    throw UserError(
        path.string(),
        "is a link, which a run cannot replace safely; put a copy in its place, remove it, or give "
        "another --out");
  }
  const std::string real = fs::weakly_canonical(path);
  if (!real.ends_with("/" + name)) return;
  const fs::path owner = real.substr(0, real.size() - name.size());
  std::error_code absent;
  if (!is_taken(owner / kResultsFile) || fs::equivalent(owner, folder, absent)) return;
  throw UserError(
      path.parent_path().string(),
      fmt::format("leads by a link to the weights of {}; put a copy in the link's place, remove it, "
                  "or give another --out",
                  (owner / kResultsFile).string()));
}

std::optional<StoredResults> find_results(const fs::path& folder) {
  const fs::path path = folder / kResultsFile;
  if (!is_taken(path)) return std::nullopt;
  refuse_linked(folder, kResultsFile);
  std::string problem = "is damaged or was not written by `cocktail run`";
  try {
    if (store::is_whole(path)) {
      const store::Reader file(path);
      if (file.attribute<std::string>("/", "format") == "cocktail") {
        const auto version = file.attribute<int64_t>("/", "format_version");
        if (version <= kFormatVersion) return read_stored(folder, file);
        problem = fmt::format("has format version {}, which is newer than this program's {}", version,
                              kFormatVersion);
      }
    }
  } catch (const std::exception&) {
    problem = "lacks what `cocktail run` writes in a results file";
  }
  throw UserError(path.string(),
                  fmt::format("is in the way, and {}; move it, or give another --out", problem));
}

}  // namespace cocktail::engine
