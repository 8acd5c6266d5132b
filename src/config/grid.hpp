#pragma once

#include <functional>
#include <set>

#include "config/setting.hpp"
#include "core/axis.hpp"

namespace cocktail::config {

/// What the manual must say of a key.
struct Declaration {
  std::string key;
  /// YAML. Both are empty for a key with a form of its own, such as a path.
  std::string fallback;
  std::string allowed;
};

/// The settings of one study that were given several values, and one point of their grid. A study reads its
/// settings once for each point, and sees only single values.
class Grid {
 public:
  /// Calls `read` for each point in turn. The first call finds the axes. More than `most_points` are refused.
  Grid(const Setting& section, size_t most_points, const std::function<void(Grid&)>& read);

  /// This point's value of a setting that is a list or a range, which `read_labels` reads.
  template <class T>
  T choose(const Setting& setting, const std::function<std::vector<T>()>& read_labels) {
    auto axis = std::ranges::find(axes_, setting.name(), &Axis::key);
    if (axis == axes_.end()) {
      std::vector<T> labels = read_labels();
      if (labels.size() == 1) return labels[0];
      axis = axes_.insert(axis, {.key = setting.name(), .labels = std::move(labels)});
      indices_.push_back(0);
    }
    return std::get<std::vector<T>>(axis->labels)[indices_[axis - axes_.begin()]];
  }

  /// Names that the study's results use. An axis that would have one takes its parent's name as a prefix.
  void reserve(const std::set<std::string>& names) { reserved_.insert(names.begin(), names.end()); }
  void declare(const std::function<Declaration()>& declaration);

  const std::vector<Axis>& axes() const { return axes_; }
  const std::vector<Declaration>& declarations() const { return declarations_; }

 private:
  void name_axes();

  std::vector<Axis> axes_;
  size_t point_ = 0;
  std::vector<size_t> indices_;
  std::set<std::string> reserved_;
  std::vector<Declaration> declarations_;
};

}  // namespace cocktail::config
