#include "core/axis.hpp"

#include <fmt/format.h>

namespace cocktail {

size_t size_of(const Values& values) {
  return std::visit([](const auto& all) { return all.size(); }, values);
}

std::string Axis::setting(size_t index) const {
  return std::visit([&](const auto& all) { return fmt::format("{}={}", name, all[index]); }, labels);
}

std::vector<size_t> indices_of(size_t point, std::span<const Axis> axes) {
  std::vector<size_t> indices(axes.size());
  for (size_t axis = axes.size(); axis-- > 0; point /= axes[axis].size())
    indices[axis] = point % axes[axis].size();
  return indices;
}

}  // namespace cocktail
