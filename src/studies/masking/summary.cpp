#include "studies/masking/summary.hpp"

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <cmath>

#include "studies/masking/predictors/predictors.hpp"
#include "words/trial_table.hpp"

namespace cocktail::masking {
namespace {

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

void print_size(const Design& design, const Settings& settings, std::ostream& out) {
  const std::vector<std::string> listeners = listeners_of(design.sheets);
  if (settings.trials.empty()) {
    fmt::print(out, "masking: {} words, {} foils, {} {}listeners, {} cells\n", design.words.size(),
               design.foils.size(), listeners.size(), settings.simulation ? "simulated " : "",
               settings.grid.size());
    return;
  }
  int64_t answers = 0;
  for (const words::Sheet& sheet : design.sheets) answers += sheet.count;
  fmt::print(out, "masking: {} trials, {} answers{}, {} cells\n", design.words.size(), answers,
             listeners[0] == words::kAllListeners ? "" : fmt::format(" from {} listeners", listeners.size()),
             settings.grid.size());
}

void print_predictors(const store::Dataset& results, std::ostream& out) {
  const std::vector<std::string>& listenings = results.values<std::string>("listening");
  for (size_t listening = 0; listening < listenings.size(); ++listening) {
    for (size_t predictor = 0; predictor < kPredictors.size(); ++predictor) {
      const auto value = [&](const std::string& name) {
        return results.select("predictor_" + name, {{"listening", listening}, {"predictor", predictor}})[0];
      };
      if (std::isnan(value("partial_correlation"))) continue;
      fmt::print(out, "  {:<18} {:<8}  r {:+.2f} within strata (95% interval {:+.2f} to {:+.2f}); p {:.2g}\n",
                 listenings[listening], kPredictors[predictor], value("partial_correlation"), value("low"),
                 value("high"), value("p"));
    }
  }
}

}  // namespace

void summarise_tests(const Design& design, const Settings& settings, const store::Dataset& results,
                     std::ostream& out) {
  print_size(design, settings, out);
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
  if (results.has("predictor_p")) print_predictors(results, out);
  for_each("listening", "held_out_", {"p"},
           [&](const std::string& condition, size_t measure, const auto& values) {
             if (std::isnan(values("difference")[0])) return;
             fmt::print(out,
                        "  {:<18} {:<8}  held out: r {:+.2f}, and {:+.2f} for the best rival; difference "
                        "{:+.2f} to {:+.2f}\n",
                        condition, kMeasures[measure], values("overlap")[0], values("rival")[0],
                        values("low")[0], values("high")[0]);
           });
}

}  // namespace cocktail::masking
