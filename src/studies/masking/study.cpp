#include "studies/masking/study.hpp"

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <cmath>

#include "studies/masking/answers/answer_tasks.hpp"
#include "studies/masking/power/power.hpp"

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

class MaskingStudy : public engine::Study {
 public:
  MaskingStudy(Settings settings, RandomKey key) : settings_(std::move(settings)), key_(key) {}

  void plan(engine::Planner& planner) override {
    const auto key_for = [&](const std::string& part) {
      return settings_.simulation ? settings_.simulation->key_for(part) : Fingerprint();
    };
    design_ = planner.once("masking design", key_for("design"),
                           [&] { return prepare_design(planner, settings_, key_); });
    planner.publish(kGroup, describe(*design_, settings_));
    plan_answers(planner, *design_, plan_masks(planner, *design_, settings_, key_), settings_, key_);
    if (!settings_.power || !settings_.simulation) return;
    const PowerSettings& power = *settings_.power;
    const SimulationSettings& simulation = *settings_.simulation;
    pool_ = planner.once("masking pool", key_for("pool"),
                         [&] { return prepare_pool(*design_, settings_, power, simulation, key_); });
    plan_power(planner, *pool_, settings_, power, simulation, key_);
  }

  void summarise(const std::string& group, const store::Dataset& results, std::ostream& out) const override {
    if (group == kGroup && results.has("heard")) summarise_tests(*design_, settings_, results, out);
    if (group == kPowerGroup && results.has("power")) summarise_power(results, out);
  }

 private:
  Settings settings_;
  RandomKey key_;
  std::shared_ptr<const Design> design_;
  std::shared_ptr<const Design> pool_;
};

}  // namespace

std::unique_ptr<engine::Study> make(const config::Setting& section, config::Grid& grid, RandomKey key) {
  // The dimensions and datasets, but for those with a prefix such as word_, search_ or p_.
  grid.reserve({"measure",     "channels",    "window_ms",  "lc_db",    "word",
                "foil",        "listening",   "attended",   "listener", "contrast",
                "step",        "permutation", "signal",     "story",    "time",
                "frequency",   "overlap",     "heard",      "score",    "stratum",
                "correlation", "shuffles",    "difference", "ticks",    "presentations"});
  // xarray demands that a subgroup's scale agree with its parent's of the same name.
  if (section["power"].given()) grid.reserve({"test", "slope", "words", "listeners", "power"});
  return std::make_unique<MaskingStudy>(Settings::read(section, grid), key);
}

}  // namespace cocktail::masking
