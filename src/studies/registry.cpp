#include "studies/registry.hpp"

#include <fmt/ranges.h>

#include <limits>
#include <ranges>

#include "core/random.hpp"
#include "studies/gdmm/study.hpp"
#include "studies/masking/study.hpp"
#include "studies/networks.hpp"

namespace cocktail::studies {
namespace {

struct Entry {
  std::string name;
  /// Reads the settings at the grid's present point.
  std::unique_ptr<engine::Study> (*make)(const config::Setting& section, config::Grid& grid, RandomKey key);
  size_t most_points;
};

/// Those whose inputs are quickest to check come first.
const std::vector<Entry> kStudies = {
    {"gdmm", gdmm::make, 100'000},
    {"masking", masking::make, 10'000},
    {"attention",
     [](const config::Setting& section, config::Grid& grid, RandomKey key) {
       return networks().make(section, grid, key);
     },
     10'000},
};

}  // namespace

engine::Sweep read_sweep(const config::Setting& root, std::vector<config::Declaration>* declarations) {
  std::vector<std::string> keys = {"seed", "checkpoint_seconds"};
  for (const Entry& study : kStudies) keys.push_back(study.name);
  root.allow(keys);

  const RandomKey seed(root["seed"].integer({0, std::numeric_limits<int64_t>::max()}, 1));
  engine::Sweep sweep{.checkpoint_seconds = root["checkpoint_seconds"].number({0, 1e6}, 120)};
  for (const auto& [name, make, most_points] : kStudies) {
    if (!root[name].given()) continue;
    engine::StudyGrid& study = sweep.studies.emplace_back();
    const config::Grid grid(root[name], most_points, [&](config::Grid& point) {
      study.points.push_back(make(root[name], point, seed.child(name)));
    });
    study.axes = grid.axes();
    if (declarations != nullptr) std::ranges::copy(grid.declarations(), std::back_inserter(*declarations));
  }
  if (sweep.studies.empty()) {
    root.refuse(fmt::format("names no study; add one of {}",
                            fmt::join(kStudies | std::views::transform(&Entry::name), ", ")));
  }
  sweep.attributes["sweep"] = root.resolved();
  return sweep;
}

}  // namespace cocktail::studies
