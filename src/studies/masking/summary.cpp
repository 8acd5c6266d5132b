#include "studies/masking/summary.hpp"

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <cmath>

namespace cocktail::masking {
namespace {

constexpr double kWantedPower = 0.8;

/// `values` gives a dataset's values for this test.
void print_test(const std::string& condition, size_t measure, const Settings& settings,
                const std::function<std::vector<double>(const std::string&)>& values, std::ostream& out) {
  const auto print_edges = [&](std::string_view what, const std::string& name) {
    const auto last = [&](const std::string& axis) { return values(name + axis).back(); };
    const size_t cell =
        settings.grid.nearest({std::llround(last("_channels")), last("_window_ms"), last("_lc_db")});
    if (const auto edges = settings.grid.edges(cell); !edges.empty())
      fmt::print(out, "{:31}{} at the grid's edge in {}\n", "", what, fmt::join(edges, ", "));
  };
  const std::vector<double> searched = values("search_correlation");
  fmt::print(
      out,
      "  {:<18} {:<8}  r {:+.2f} at the start, {:+.2f} after the search; p {:.2g} (uncorrected {:.2g})\n",
      condition, kMeasures[measure], searched.front(), searched.back(), values("p_value")[0],
      values("p_uncorrected")[0]);
  print_edges("the search ends", "search");
  const double lowest = values("minimum_correlation")[0];
  if (std::isnan(lowest)) return;
  fmt::print(out, "{:31}within strata: {:+.2f} at the start, and {:+.2f} at the lowest, which p tests\n", "",
             values("partial_correlation")[settings.start], lowest);
  print_edges("the lowest is", "minimum");
}

}  // namespace

void summarise_tests(const Design& design, const Settings& settings, const store::Dataset& results,
                     std::ostream& out) {
  fmt::print(out, "masking: {} words, {} foils, {} {}listeners, {} cells\n", design.words.size(),
             design.foils.size(), listeners_of(design.sheets).size(), settings.simulation ? "simulated " : "",
             settings.grid.size());
  // Calls `print` for each label of a dimension and each measure, if the datasets `needed` are there.
  const auto for_each = [&](const std::string& dimension, const std::string& prefix,
                            const std::vector<std::string>& needed, const auto& print) {
    if (!std::ranges::all_of(needed, [&](const std::string& name) { return results.has(prefix + name); }))
      return;
    const std::vector<std::string>& labels = results.values<std::string>(dimension);
    for (size_t row = 0; row < 2 * labels.size(); ++row) {
      print(labels[row / 2], row % 2, [&](const std::string& name) {
        return results.select(prefix + name, {{dimension, row / 2}, {"measure", row % 2}});
      });
    }
  };
  for (const auto& [dimension, prefix] : {std::pair("listening", ""), std::pair("attended", "attended_")}) {
    for_each(dimension, prefix, {"correlation", "p_value", "p_uncorrected"},
             [&](const std::string& condition, size_t measure, const auto& values) {
               print_test(condition, measure, settings, values, out);
             });
  }
  for_each("contrast", "", {"difference"}, [&](const std::string& pair, size_t measure, const auto& values) {
    fmt::print(
        out, "  {}, {}: r within strata differs by {:+.2f} at the start (95% interval {:+.2f} to {:+.2f})\n",
        pair, kMeasures[measure], values("difference")[0], values("difference_low")[0],
        values("difference_high")[0]);
  });
}

void summarise_power(const store::Dataset& results, std::ostream& out) {
  if (std::ranges::any_of(results.values<double>("power"), [](double share) { return std::isnan(share); }))
    return;
  const std::vector<double>& slopes = results.values<double>("slope");
  const std::vector<int64_t>& words = results.values<int64_t>("words");
  const std::vector<int64_t>& listeners = results.values<int64_t>("listeners");
  fmt::print(
      out, "power: fewest undirected listeners of each stimulus for {:.0f}%, with {} words from each story\n",
      100 * kWantedPower, fmt::join(words, " / "));
  for (size_t slope = 0; slope < slopes.size() && slopes[slope] < 0; ++slope) {
    std::vector<std::string> needed;
    for (size_t size = 0; size < words.size(); ++size) {
      const auto row = results.select("power", {{"test", 0}, {"slope", slope}, {"words", size}});
      const auto enough = std::ranges::find_if(row, [](double share) { return share >= kWantedPower; });
      needed.push_back(enough != row.end() ? std::to_string(listeners[enough - row.begin()])
                                           : fmt::format("over {}", listeners.back()));
    }
    fmt::print(out, "  slope {}: {}\n", slopes[slope], fmt::join(needed, " / "));
  }
}

}  // namespace cocktail::masking
