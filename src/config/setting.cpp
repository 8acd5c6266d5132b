#include "config/setting.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "config/document.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace cocktail::config {
namespace {

using Kind = Node::Kind;

constexpr size_t kMaxSweepBytes = 1 << 20;
constexpr int kMaxAxisPoints = 10'000;

template <class T>
std::optional<T> parse_as(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text == ".inf") text = "inf";
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

template <class T>
std::optional<std::string> spelled(std::optional<T> value) {
  return value ? std::optional(fmt::format("{}", *value)) : std::nullopt;
}

bool is_whole(double value) { return value == std::floor(value) && std::abs(value) < 0x1p53; }

}  // namespace

Setting Setting::load(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return parse(read_file(file, kMaxSweepBytes), file, overrides);
}

Setting Setting::parse(const std::string& yaml, const std::filesystem::path& file,
                       const std::vector<std::string>& overrides) {
  Setting root(parse_document(decode_text(yaml, file.string()), file), "");
  root.require_map();
  for (const std::string& assignment : overrides) apply_override(*root.node_, assignment);
  return root;
}

bool Setting::given() const { return node_->kind != Kind::kAbsent; }
bool Setting::is_map() const { return node_->kind == Kind::kMap; }
bool Setting::is_list() const { return node_->kind == Kind::kList; }

void Setting::require_map() const {
  if (node_->kind == Kind::kScalar || is_list())
    refuse(fmt::format("is {}; use `key: value` pairs", found()));
}

const Setting& Setting::allow(const std::vector<std::string>& keys) const {
  require_map();
  for (const auto& [key, child] : node_->children) {
    if (std::ranges::find(keys, key) == keys.end()) {
      (*this)[key].refuse("is not a known key; " + suggest(key, keys));
    }
  }
  return *this;
}

Setting Setting::operator[](std::string_view key) const {
  require_map();
  return {node_->entry(key), name_.empty() ? std::string(key) : fmt::format("{}.{}", name_, key)};
}

std::vector<std::pair<std::string, Setting>> Setting::entries() const {
  require_map();
  std::vector<std::pair<std::string, Setting>> result;
  for (const auto& [key, child] : node_->children) {
    if (child->kind != Kind::kAbsent)
      result.emplace_back(key, Setting(child, fmt::format("{}.{}", name_, key)));
  }
  return result;
}

void Setting::default_to(const std::string& yaml) const {
  if (given()) return;
  const auto fallback = parse_document(yaml, "default");
  node_->kind = fallback->kind;
  node_->text = fallback->text;
  node_->children = fallback->children;
}

std::vector<Setting> Setting::items(const std::optional<std::string>& fallback) const {
  if (fallback) default_to(*fallback);
  if (!is_list()) return {*this};
  std::vector<Setting> result;
  result.reserve(node_->children.size());
  for (const auto& [key, child] : node_->children) {
    result.push_back({child, fmt::format("{}[{}]", name_, result.size())});
  }
  return result;
}

const std::string& Setting::scalar(const std::optional<std::string>& fallback,
                                   std::string_view expected) const {
  if (!given() && fallback) {
    node_->kind = Kind::kScalar;
    node_->text = *fallback;
  }
  if (node_->kind != Kind::kScalar) refuse(fmt::format("is {}; use {}", found(), expected));
  return node_->text;
}

std::vector<Setting> Setting::some_items(const std::optional<std::string>& fallback) const {
  std::vector<Setting> all = items(fallback);
  if (all.empty()) refuse("is an empty list; give at least one value");
  return all;
}

std::string Setting::text(const std::optional<std::string>& fallback) const {
  return scalar(fallback, "a word or phrase");
}

std::string Setting::choice(const std::vector<std::string>& choices,
                            const std::optional<std::string>& fallback) const {
  const std::string& value = scalar(fallback, fmt::format("one of {}", fmt::join(choices, ", ")));
  if (std::ranges::find(choices, value) == choices.end()) {
    refuse(fmt::format("is {}; {}", found(), suggest(value, choices)));
  }
  return value;
}

bool Setting::flag(bool fallback) const {
  const std::string value = ascii_lower(scalar(fmt::format("{}", fallback), "true or false"));
  if (value == "true" || value == "yes") return true;
  if (value != "false" && value != "no") refuse(fmt::format("is {}; use true or false", found()));
  return false;
}

int64_t Setting::integer(Range<int64_t> range, std::optional<int64_t> fallback) const {
  const std::string expected = fmt::format("a whole number from {} to {}", range.min, range.max);
  const std::string& text = scalar(spelled(fallback), expected);
  std::optional<int64_t> value = parse_as<int64_t>(text);
  if (const auto real = parse_as<double>(text); real && is_whole(*real)) value = static_cast<int64_t>(*real);
  if (!value || *value < range.min || *value > range.max) {
    refuse(fmt::format("is {}; use {}", found(), expected));
  }
  return *value;
}

double Setting::number(Range<double> range, std::optional<double> fallback) const {
  const std::string expected = fmt::format("a number from {} to {}", range.min, range.max);
  const auto value = parse_as<double>(scalar(spelled(fallback), expected));
  if (!value || std::isnan(*value) || *value < range.min || *value > range.max) {
    refuse(fmt::format("is {}; use {}", found(), expected));
  }
  return *value + 0.0;  // Turns -0 into 0.
}

std::filesystem::path Setting::path() const {
  const std::filesystem::path text = expand_home(scalar({}, "the path of a file or folder"));
  if (text.empty()) refuse("is empty; use the path of a file or folder");
  std::error_code error;
  std::filesystem::path result = std::filesystem::canonical(node_->base / text, error);
  if (error) {
    refuse(fmt::format("is {}, but {} cannot be opened ({}); paths start from {}", found(),
                       (node_->base / text).string(), error.message(), node_->base.string()));
  }
  node_->text = result.string();
  return result;
}

std::vector<double> Setting::spaced_points(double from, double to) const {
  if ((*this)["step"].given())
    refuse("has `step` beside `points` or `scale`; give either a step or a number of points");
  const int64_t last = (*this)["points"].integer({2, kMaxAxisPoints}) - 1;
  const bool logarithmic = (*this)["scale"].choice({"linear", "log"}, "linear") == "log";
  if (logarithmic && from <= 0)
    (*this)["from"].refuse(fmt::format("is {}; a log scale starts above 0", from));
  if (!std::isfinite(to)) (*this)["to"].refuse("is infinite; list the values instead");
  std::vector<double> values = {from};
  for (int64_t i = 1; i < last; ++i) {
    const double part = static_cast<double>(i) / static_cast<double>(last);
    const double value = logarithmic ? from * std::pow(to / from, part) : std::lerp(from, to, part);
    // Six digits give values that can be typed again, and so the same tasks as a sweep of that value alone.
    values.push_back(std::stod(fmt::format("{:.6g}", std::abs(value) < 1e-12 * (to - from) ? 0 : value)));
  }
  values.push_back(to);
  if (std::ranges::adjacent_find(values, std::greater_equal()) != values.end())
    refuse("has points that do not differ in their first six digits; use fewer points or a wider range");
  return values;
}

std::vector<double> Setting::steps(Range<double> range) const {
  allow({"from", "to", "step", "points", "scale"});
  const double from = (*this)["from"].number(range);
  const double to = (*this)["to"].number({from, range.max});
  if ((*this)["points"].given() || (*this)["scale"].given()) return spaced_points(from, to);
  const double step = (*this)["step"].number({1e-12, 1e12}, 1);
  const double last = std::floor((to - from) / step + 1e-9);
  if (!(last < kMaxAxisPoints)) refuse(fmt::format("has over {} points; use a larger step", kMaxAxisPoints));
  std::vector<double> values;
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    // Rounding makes 3 × 0.1 the same point, and so the same task, as a typed 0.3.
    values.push_back(std::round((from + i * step) * 1e12) / 1e12 + 0.0);
  }
  return values;
}

std::vector<double> Setting::axis(Range<double> range, const std::string& fallback) const {
  default_to(fallback);
  if (is_map()) return steps(range);
  std::vector<double> values;
  for (const Setting& item : some_items()) values.push_back(item.number(range));
  std::ranges::sort(values);
  if (const auto twice = std::ranges::adjacent_find(values); twice != values.end()) {
    refuse(fmt::format("lists {} twice; give each value once", *twice));
  }
  return values;
}

std::vector<int64_t> Setting::integer_axis(Range<int64_t> range, const std::string& fallback) const {
  std::vector<int64_t> values;
  for (const double value :
       axis({static_cast<double>(range.min), static_cast<double>(range.max)}, fallback)) {
    const bool spaced = is_map() && (*this)["points"].given();
    if (!spaced && !is_whole(value)) refuse(fmt::format("has the value {}; use whole numbers", value));
    values.push_back(std::llround(value));
  }
  if (const auto twice = std::ranges::adjacent_find(values); twice != values.end())
    refuse(fmt::format("has two points that round to {}; use fewer points", *twice));
  return values;
}

std::string Setting::found() const {
  if (node_->kind == Kind::kScalar) return fmt::format("'{}'", node_->text);
  if (is_list()) return "a list";
  if (is_map()) return "a map";
  return given() ? "empty" : "missing";
}

void Setting::refuse(std::string_view problem) const {
  throw UserError(node_->origin, fmt::format("{} {}", name_.empty() ? "the sweep" : name_, problem));
}

std::string Setting::resolved() const { return to_yaml(*node_); }

}  // namespace cocktail::config
