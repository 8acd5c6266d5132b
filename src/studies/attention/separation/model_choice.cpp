#include "studies/attention/separation/model_choice.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <variant>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace cocktail::attention {
namespace {

namespace fs = std::filesystem;

/// Numbers are compared as numbers, so 1e-3 finds 0.001.
using Value = std::variant<double, std::string>;

Value value_of(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? Value(number) : Value(text);
}

/// "n6k1m0-repeat1,learning_rate=0.001.pt" taken apart. Any part may be missing.
struct Name {
  explicit Name(std::string text) {
    if (text.ends_with(".pt")) text.resize(text.size() - 3);
    std::erase(text, ' ');
    std::istringstream parts(text);
    for (std::string part; std::getline(parts, part, ',');) {
      if (const size_t equals = part.find('='); equals != std::string::npos) {
        point.emplace(part.substr(0, equals), value_of(part.substr(equals + 1)));
      } else {
        network += network.empty() ? part : "," + part;
      }
    }
    constexpr std::string_view kRepeat = "-repeat";
    if (const size_t at = network.rfind(kRepeat); at != std::string::npos) {
      repeat = network.substr(at + kRepeat.size());
      network.resize(at);
    }
  }

  std::string network;
  std::string repeat = "0";
  std::set<std::pair<std::string, Value>> point;
};

/// The networks' files, relative to weights/ and sorted.
std::vector<fs::path> networks_in(const fs::path& weights) {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const fs::path& file : fs::recursive_directory_iterator(weights, missing)) {
    // macOS leaves hidden twins of files on some disks.
    const std::string name = file.filename();
    if (name.ends_with(".pt") && !name.starts_with('.') && Name(name).network != kFeatureNetName)
      files.push_back(file.lexically_relative(weights));
  }
  if (files.empty()) {
    throw UserError(
        weights.parent_path().string(),
        "holds no network; give the output folder of a sweep that has trained one, or a model file");
  }
  std::ranges::sort(files);
  return files;
}

fs::path find_in_folder(const ModelChoice& choice) {
  const fs::path weights = choice.path / "weights";
  const std::vector<fs::path> files = networks_in(weights);
  Name wanted(choice.variant);
  if (choice.repeat > 0) wanted.repeat = std::to_string(choice.repeat);
  std::vector<std::string> all, fitting;
  for (const fs::path& file : files) {
    all.push_back(file);
    const Name name(file.filename());
    if (name.repeat != wanted.repeat || !std::ranges::includes(name.point, wanted.point)) continue;
    if (name.network == wanted.network && name.point == wanted.point && file.parent_path() == choice.pair)
      return weights / file;
    if ((wanted.network.empty() || name.network == wanted.network) &&
        (choice.pair.empty() || file.parent_path() == choice.pair))
      fitting.push_back(file);
  }
  if (fitting.size() == 1) return weights / fitting[0];
  throw UserError(
      weights.string(),
      fmt::format("has {} --variant '{}', --repeat {} and --pair '{}'; choose among {}",
                  fitting.empty() ? "no network that fits" : "several networks that fit", choice.variant,
                  wanted.repeat, choice.pair, fmt::join(fitting.empty() ? all : fitting, "  ")));
}

}  // namespace

std::vector<fs::path> network_files(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files = networks_in(path / "weights");
  // By variant and then by seed, where the names' own order would put n6k1m0-repeat1.pt before n6k1m0.pt.
  std::ranges::stable_sort(files, natural_less, [](const fs::path& file) {
    const Name name(file.filename());
    return name.network + " " + name.repeat;
  });
  for (fs::path& file : files) file = path / "weights" / file;
  return files;
}

models::Model read_chosen(const ModelChoice& choice) {
  if (fs::is_directory(choice.path)) return models::read_network(find_in_folder(choice));
  models::Model model = models::read_network(choice.path);
  const std::string held = model.variant().name();
  const std::string wanted = Name(choice.variant).network;
  if (choice.repeat > 0 || !choice.pair.empty() || (!wanted.empty() && wanted != held) ||
      choice.variant.find('=') != std::string::npos) {
    throw UserError(
        choice.path.string(),
        fmt::format("holds just one network, {}; leave out --variant, --repeat and --pair", held));
  }
  return model;
}

}  // namespace cocktail::attention
