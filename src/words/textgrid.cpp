#include "words/textgrid.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

constexpr std::string_view kChronological = "Praat chronological TextGrid text file";

/// Every form of a TextGrid is a sequence of numbers and quoted strings. All else is comment.
class Values {
 public:
  Values(std::string_view text, const std::string& source) : rest_(text), source_(source) {}

  std::string string(std::string_view what) {
    if (at_end() || rest_.front() != '"') expected(fmt::format("{} in quotes", what));
    std::string value;
    while (rest_.starts_with('"')) {  // Within a string, a quote is doubled.
      const size_t close = rest_.find('"', 1);
      if (close == std::string_view::npos) refuse("has a quote that is never closed");
      value += take(close + 1).substr(0, close);
    }
    return value.substr(1);
  }

  double number(std::string_view what) {
    const std::optional<double> value = at_end() ? std::nullopt : parse_number(token());
    if (!value) expected(what);
    take(token().size());
    return *value;
  }

  size_t count(std::string_view what) {
    const double value = number(what);
    if (value < 0 || value > 1e9 || value != std::floor(value)) {
      refuse(fmt::format("gives {} as {}", value, what));
    }
    return static_cast<size_t>(value);
  }

  /// Skips to the next value.
  bool at_end() {
    while (!rest_.empty() && std::string_view("\"+-.0123456789").find(rest_[0]) == std::string_view::npos) {
      if (rest_[0] == '!' || rest_[0] == '[') {
        take(rest_.find_first_of(rest_[0] == '!' ? "\n" : "]\n"));
      } else {
        take(std::max<size_t>(token().size(), 1));
      }
    }
    return rest_.empty();
  }

  size_t line() const { return line_; }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw UserError(place(source_, line_), fmt::format("{}; save it from Praat as a text file", problem));
  }

 private:
  std::string_view token() const { return rest_.substr(0, rest_.find_first_of(" \t\n=")); }

  std::string_view take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }

  [[noreturn]] void expected(std::string_view what) const {
    refuse(rest_.empty() ? fmt::format("ends before {}", what)
                         : fmt::format("has {:.40} in place of {}", token(), what));
  }

  std::string_view rest_;
  const std::string& source_;
  size_t line_ = 1;
};

Interval read_interval(Values& values) {
  Interval interval{.start_s = values.number("an interval's start"), .line = values.line()};
  interval.end_s = values.number("an interval's end");
  interval.text = values.string("an interval's text");
  return interval;
}

void skip_domain(Values& values) {
  values.number("a start time");
  values.number("an end time");
}

/// A tier as it is read. Those of points keep no entries.
struct AnyTier {
  bool has_intervals;
  Tier tier;
};

AnyTier read_heading(Values& values) {
  const std::string kind = values.string("a tier's class");
  if (kind != "IntervalTier" && kind != "TextTier")
    values.refuse(fmt::format("has a tier of class '{}'", kind));
  AnyTier heading{kind == "IntervalTier", {.name = values.string("a tier's name")}};
  skip_domain(values);
  return heading;
}

void read_entry(Values& values, AnyTier& into) {
  if (into.has_intervals) {
    into.tier.intervals.push_back(read_interval(values));
  } else {
    values.number("a point's time");
    values.string("a point's mark");
  }
}

}  // namespace

bool is_textgrid(std::string_view text) {
  const std::string_view head = text.substr(0, 200);
  return head.find("ooTextFile") != std::string_view::npos ||
         head.find(kChronological) != std::string_view::npos;
}

std::vector<Tier> parse_textgrid(std::string_view text, const std::string& source) {
  Values values(text, source);
  const std::string type = values.string("the file type");
  const bool chronological = type == kChronological;
  if (!chronological && (!type.starts_with("ooTextFile") || values.string("the class") != "TextGrid")) {
    values.refuse("is not a TextGrid");
  }
  skip_domain(values);
  std::vector<AnyTier> all;
  for (size_t left = values.count("the number of tiers"); left > 0; --left) {
    all.push_back(read_heading(values));
    if (chronological) continue;
    for (size_t entries = values.count("a tier's size"); entries > 0; --entries)
      read_entry(values, all.back());
  }
  // This form lists all entries after the last heading, each behind the number of its tier.
  while (chronological && !values.at_end()) {
    const size_t number = values.count("a tier's number");
    if (number < 1 || number > all.size()) values.refuse(fmt::format("has no tier {}", number));
    read_entry(values, all[number - 1]);
  }
  if (!values.at_end()) values.refuse("goes on past the sizes that it gives");
  std::vector<Tier> tiers;
  for (auto& [has_intervals, tier] : all) {
    if (has_intervals) tiers.push_back(std::move(tier));
  }
  return tiers;
}

}  // namespace cocktail::words
