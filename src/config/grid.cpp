#include "config/grid.hpp"

#include <fmt/ranges.h>

#include <ranges>

namespace cocktail::config {
namespace {

/// The last parts of a key, joined by underscores.
std::string tail_of(std::string key, int parts) {
  while (--parts > 0) key[key.rfind('.')] = '_';
  return key.substr(key.rfind('.') + 1);
}

}  // namespace

Grid::Grid(const Setting& section, size_t most_points, const std::function<void(Grid&)>& read) {
  read(*this);
  name_axes();
  double points = 1;
  for (const Axis& axis : axes_) points *= static_cast<double>(axis.size());
  if (points > static_cast<double>(most_points)) {
    section.refuse(fmt::format("has {:.0f} combinations of {}, and the limit is {}; split the sweep", points,
                               fmt::join(axes_ | std::views::transform(&Axis::name), ", "), most_points));
  }
  while (++point_ < static_cast<size_t>(points)) {
    indices_ = indices_of(point_, axes_);
    read(*this);
  }
}

void Grid::declare(const std::function<Declaration()>& declaration) {
  if (point_ == 0) declarations_.push_back(declaration());
}

void Grid::name_axes() {
  std::multiset<std::string> names(reserved_.begin(), reserved_.end());
  for (const Axis& axis : axes_) names.insert(tail_of(axis.key, 1));
  for (Axis& axis : axes_) axis.name = tail_of(axis.key, names.count(tail_of(axis.key, 1)) > 1 ? 2 : 1);
}

}  // namespace cocktail::config
