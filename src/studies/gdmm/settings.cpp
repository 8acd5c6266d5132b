#include "studies/gdmm/settings.hpp"

#include <cmath>

namespace cocktail::gdmm {

Settings read_settings(const config::Setting& section, config::Grid& grid) {
  constexpr double kMaxTasks = 1e5;
  // They take 32 bytes each on disk.
  constexpr double kMaxStoredRows = 1e8;
  auto settings = config::read<Settings>(section, grid);
  double tasks =
      std::ceil(static_cast<double>(settings.repeats) / kRepeatsPerTask) * settings.mixing_fractions.size();
  auto rows = static_cast<double>(settings.repeats * settings.test_rows);
  for (const Axis& axis : grid.axes()) {
    tasks *= static_cast<double>(axis.size());
    if (settings.key_for("fit").has(axis.key)) rows *= static_cast<double>(axis.size());
  }
  if (tasks > kMaxTasks) {
    section.refuse(
        fmt::format("needs {:.0f} tasks, one for each grid point and {} repeats; use at most {:.0f}", tasks,
                    kRepeatsPerTask, kMaxTasks));
  }
  if (rows > kMaxStoredRows) {
    section.refuse(fmt::format(
        "would store {:.0f} test rows (repeats × test_rows × the models to fit); use at most {:.0f}", rows,
        kMaxStoredRows));
  }
  return settings;
}

}  // namespace cocktail::gdmm
