#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cocktail::config {

struct Node;

/// Inclusive limits.
template <class T>
struct Range {
  T min;
  T max;
};

/// A place in a sweep, read strictly: every reader throws a UserError that names the line, the key and what
/// would work. A reader without a fallback requires a value. Fallbacks that get used are written into the
/// sweep, so that `resolved()` shows all that a run was given.
class Setting {
 public:
  static Setting load(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});
  /// The same for text, as if it were in `file`.
  static Setting parse(const std::string& yaml, const std::filesystem::path& file = "sweep.yaml",
                       const std::vector<std::string>& overrides = {});

  bool given() const;
  bool is_map() const;
  bool is_list() const;
  /// "attention.training.batch".
  const std::string& name() const { return name_; }

  /// Requires a map, or nothing, with no keys but these. Call it before reading them.
  const Setting& allow(const std::vector<std::string>& keys) const;
  Setting operator[](std::string_view key) const;
  /// A map whose keys are the user's own names, in the order written.
  std::vector<std::pair<std::string, Setting>> entries() const;
  /// A list's items. A lone value counts as a list of one. `fallback` is YAML.
  std::vector<Setting> items(const std::optional<std::string>& fallback = {}) const;
  /// The same, but there must be at least one.
  std::vector<Setting> some_items(const std::optional<std::string>& fallback = {}) const;

  std::string text(const std::optional<std::string>& fallback = {}) const;
  std::string choice(const std::vector<std::string>& choices,
                     const std::optional<std::string>& fallback = {}) const;
  /// The same as a value of an enum, whose `names` are in its order.
  template <class Enum>
  Enum choice_as(const std::vector<std::string>& names,
                 const std::optional<std::string>& fallback = {}) const {
    return static_cast<Enum>(std::ranges::find(names, choice(names, fallback)) - names.begin());
  }
  bool flag(bool fallback) const;
  int64_t integer(Range<int64_t> range, std::optional<int64_t> fallback = {}) const;
  /// Infinity is spelled `inf` or `.inf`, and passes only if the range holds it.
  double number(Range<double> range, std::optional<double> fallback = {}) const;
  /// Absolute, with `~` expanded. The file or folder must exist.
  std::filesystem::path path() const;

  /// A grid axis: a value, a list, {from, to, step} or {from, to, points, scale}. Sorted, not empty, no
  /// repeats. `fallback` is YAML.
  std::vector<double> axis(Range<double> range, const std::string& fallback) const;
  std::vector<int64_t> integer_axis(Range<int64_t> range, const std::string& fallback) const;

  /// Throws "<file:line>: <name> <problem>".
  [[noreturn]] void refuse(std::string_view problem) const;

  /// This part of the sweep as YAML.
  std::string resolved() const;

 private:
  Setting(std::shared_ptr<Node> node, std::string name) : node_(std::move(node)), name_(std::move(name)) {}

  /// The scalar's text. `expected` ends the message if there is none.
  const std::string& scalar(const std::optional<std::string>& fallback, std::string_view expected) const;
  void require_map() const;
  void default_to(const std::string& yaml) const;
  std::string found() const;
  std::vector<double> steps(Range<double> range) const;
  std::vector<double> spaced_points(double from, double to) const;

  std::shared_ptr<Node> node_;
  std::string name_;
};

}  // namespace cocktail::config
