#pragma once

#include <map>

#include "config/grid.hpp"
#include "core/hash.hpp"

namespace cocktail::config {

/// A map of the sweep whose keys are declared as members, each in one line:
///
///   struct Training : config::Section {
///     int64_t batch = integer("batch", {1, 256}, 10, {"clean", "mixture"});
///   };
///   const auto training = config::read<Training>(section["training"], grid);
///
/// That line gives the key its type, its range, its default, and the kinds of task whose results depend on
/// it. It also lets the key take a list or a range, and puts it among the keys that a misspelling is compared
/// with.
class Section {
 public:
  /// Kinds of task. A task that needs another's file already depends on all that the other does.
  using Tasks = std::vector<std::string>;

  Section(Setting map, Grid& grid) : map_(std::move(map)), grid_(&grid) {}

  /// The values that were declared for this kind of task, here and in the sections within, by their keys.
  Fingerprint key_for(const std::string& task) const;
  /// For refusing a value, or reading it in another way.
  Setting operator[](std::string_view key) const { return map_[key]; }
  [[noreturn]] void refuse(std::string_view problem) const { map_.refuse(problem); }
  void refuse_unknown_keys() const { map_.allow(keys_); }

  // The declarations.
  int64_t integer(const std::string& key, Range<int64_t> range, int64_t fallback, const Tasks& tasks = {});
  /// Without a default, it is empty unless it is given.
  std::optional<int64_t> optional_integer(const std::string& key, Range<int64_t> range,
                                          const Tasks& tasks = {});
  double number(const std::string& key, Range<double> range, double fallback, const Tasks& tasks = {});
  bool flag(const std::string& key, bool fallback, const Tasks& tasks = {});
  std::string choice(const std::string& key, const std::vector<std::string>& names,
                     const std::string& fallback, const Tasks& tasks = {});
  /// The same as a value of an enum, whose `names` are in its order.
  template <class Enum>
  Enum choice_as(const std::string& key, const std::vector<std::string>& names, const std::string& fallback,
                 const Tasks& tasks = {}) {
    return static_cast<Enum>(std::ranges::find(names, choice(key, names, fallback, tasks)) - names.begin());
  }
  /// A whole number that sizes the output, and so takes no list.
  int64_t count(const std::string& key, Range<int64_t> range, int64_t fallback, const Tasks& tasks = {});

  /// A list or range that one point takes whole, since its tasks share work. `fallback` is YAML.
  std::vector<double> numbers(const std::string& key, Range<double> range, const std::string& fallback,
                              const Tasks& tasks = {});
  std::vector<int64_t> integers(const std::string& key, Range<int64_t> range, const std::string& fallback,
                                const Tasks& tasks = {});

  /// A key with a form of its own, which the study reads.
  Setting other(const std::string& key) { return declare(key, {}, {}); }
  using Keys = std::vector<std::string>;
  Keys others(Keys keys) {
    for (const std::string& key : keys) other(key);
    return keys;
  }

  template <class Inner>
  Inner section(const std::string& key) {
    Inner inner{{map_[keys_.emplace_back(key)], *grid_}};
    inner.refuse_unknown_keys();
    for (const auto& [task, values] : inner.task_keys_) task_keys_[task].add(values);
    return inner;
  }

  Grid& grid() const { return *grid_; }

 private:
  Setting declare(const std::string& key, std::string_view fallback, std::string_view allowed);
  int64_t read_integer(const Setting& setting, Range<int64_t> range, int64_t fallback, const Tasks& tasks);
  template <class T>
  T keyed(const Setting& setting, T value, const Tasks& tasks);

  Setting map_;
  Grid* grid_;
  std::vector<std::string> keys_;
  std::map<std::string, Fingerprint> task_keys_;
};

/// Reads the members of a struct that derives from Section, at the grid's present point.
template <class Declared>
Declared read(const Setting& map, Grid& grid) {
  Declared declared{{map, grid}};
  declared.refuse_unknown_keys();
  return declared;
}

}  // namespace cocktail::config
