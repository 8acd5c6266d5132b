#include "config/section.hpp"

#include <fmt/ranges.h>

namespace cocktail::config {
namespace {

bool has_several(const Setting& setting) { return setting.is_list() || setting.is_map(); }

template <class T>
std::string text_of(Range<T> range) {
  return fmt::format("{} to {}", range.min, range.max);
}

/// The items of a list, in the order written.
std::vector<std::string> names_of(const Setting& list,
                                  const std::function<std::string(const Setting&)>& read) {
  std::vector<std::string> names;
  for (const Setting& item : list.some_items()) {
    if (std::ranges::count(names, read(item)) > 0)
      list.refuse(fmt::format("lists {} twice; give each value once", item.text()));
    names.push_back(read(item));
  }
  return names;
}

}  // namespace

Fingerprint Section::key_for(const std::string& task) const {
  const auto found = task_keys_.find(task);
  return found == task_keys_.end() ? Fingerprint() : found->second;
}

Setting Section::declare(const std::string& key, std::string_view fallback, std::string_view allowed) {
  const Setting setting = map_[keys_.emplace_back(key)];
  grid_->declare([&] { return Declaration{setting.name(), std::string(fallback), std::string(allowed)}; });
  return setting;
}

template <class T>
T Section::keyed(const Setting& setting, T value, const Tasks& tasks) {
  for (const std::string& task : tasks) task_keys_[task].add(setting.name(), value);
  return value;
}

std::optional<int64_t> Section::optional_integer(const std::string& key, Range<int64_t> range,
                                                 const Tasks& tasks) {
  const Setting setting = declare(key, "", text_of(range));
  if (!setting.given()) return {};
  return read_integer(setting, range, 0, tasks);
}

int64_t Section::integer(const std::string& key, Range<int64_t> range, int64_t fallback, const Tasks& tasks) {
  return read_integer(declare(key, fmt::to_string(fallback), text_of(range)), range, fallback, tasks);
}

int64_t Section::read_integer(const Setting& setting, Range<int64_t> range, int64_t fallback,
                              const Tasks& tasks) {
  const auto labels = [&] { return setting.integer_axis(range, ""); };
  return keyed(
      setting,
      has_several(setting) ? grid_->choose<int64_t>(setting, labels) : setting.integer(range, fallback),
      tasks);
}

double Section::number(const std::string& key, Range<double> range, double fallback, const Tasks& tasks) {
  const Setting setting = declare(key, fmt::to_string(fallback), text_of(range));
  const auto labels = [&] { return setting.axis(range, ""); };
  return keyed(
      setting,
      has_several(setting) ? grid_->choose<double>(setting, labels) : setting.number(range, fallback), tasks);
}

bool Section::flag(const std::string& key, bool fallback, const Tasks& tasks) {
  const Setting setting = declare(key, fmt::to_string(fallback), "true, false");
  const auto read = [&](const Setting& one) { return fmt::to_string(one.flag(fallback)); };
  const auto labels = [&] { return names_of(setting, read); };
  return keyed(setting, setting.is_list() ? grid_->choose<std::string>(setting, labels) : read(setting),
               tasks) == "true";
}

std::string Section::choice(const std::string& key, const std::vector<std::string>& names,
                            const std::string& fallback, const Tasks& tasks) {
  const Setting setting = declare(key, fallback, fmt::to_string(fmt::join(names, ", ")));
  const auto read = [&](const Setting& one) { return one.choice(names, fallback); };
  const auto labels = [&] { return names_of(setting, read); };
  return keyed(setting, setting.is_list() ? grid_->choose<std::string>(setting, labels) : read(setting),
               tasks);
}

int64_t Section::count(const std::string& key, Range<int64_t> range, int64_t fallback, const Tasks& tasks) {
  const Setting setting = declare(key, fmt::to_string(fallback), text_of(range));
  return keyed(setting, setting.integer(range, fallback), tasks);
}

std::vector<double> Section::numbers(const std::string& key, Range<double> range, const std::string& fallback,
                                     const Tasks& tasks) {
  const Setting setting = declare(key, fallback, text_of(range));
  return keyed(setting, setting.axis(range, fallback), tasks);
}

std::vector<int64_t> Section::integers(const std::string& key, Range<int64_t> range,
                                       const std::string& fallback, const Tasks& tasks) {
  const Setting setting = declare(key, fallback, text_of(range));
  return keyed(setting, setting.integer_axis(range, fallback), tasks);
}

}  // namespace cocktail::config
