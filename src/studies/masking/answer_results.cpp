#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "stats/correlation.hpp"
#include "studies/masking/results.hpp"

namespace cocktail::masking {
namespace {

using stats::kUndefined;
using Dimensions = std::vector<std::string>;

const Dimensions kTest = {"measure"};
const Dimensions kCells = {"measure", "channels", "window_ms", "lc_db"};
const Dimensions kSteps = {"measure", "step"};

/// Datasets that share a first dimension, and are filled along it.
class Datasets {
 public:
  Datasets(std::string dimension, std::string prefix)
      : dimension_(std::move(dimension)), prefix_(std::move(prefix)) {}

  void add(const std::string& name, const Dimensions& others, const std::vector<double>& values) {
    auto& [dimensions, all] = datasets_[name];
    dimensions = {dimension_};
    append(dimensions, others);
    append(all, values);
  }

  /// Adds NAME_channels, NAME_window_ms and NAME_lc_db.
  void add_cell(const std::string& name, const Dimensions& others, const Grid& grid,
                std::optional<size_t> cell) {
    const Point point = grid.point(cell.value_or(0));
    add(name + "_channels", others, {cell ? static_cast<double>(point.channels) : kUndefined});
    add(name + "_window_ms", others, {cell ? point.window_ms : kUndefined});
    add(name + "_lc_db", others, {cell ? point.lc_db : kUndefined});
  }

  void write(const std::vector<std::string>& labels, store::Writer& results) const {
    if (labels.empty()) return;
    results.scale(in_group(dimension_), labels);
    for (const auto& [name, dataset] : datasets_)
      results.labelled(in_group(prefix_ + name), dataset.second, dataset.first);
  }

 private:
  std::string dimension_;
  std::string prefix_;
  std::map<std::string, std::pair<Dimensions, std::vector<double>>> datasets_;
};

void add_words(const Condition& condition, size_t words, Datasets& out) {
  const auto add = [&](const std::string& name, const std::vector<double>& values) {
    std::vector<double> all(words, kUndefined);
    for (size_t i = 0; i < condition.words.size(); ++i) all[condition.words[i]] = values[i];
    out.add(name, {"word"}, all);
  };
  std::vector<double> stratum(condition.words.size());
  for (size_t index = 0; index < condition.strata.size(); ++index) {
    for (const size_t position : condition.strata[index]) stratum[position] = static_cast<double>(index + 1);
  }
  add("heard", condition.heard);
  add("score", condition.score);
  add("stratum", stratum);
}

void add_correlations(const Analysis& analysis, const Grid& grid, Datasets& out) {
  out.add("correlation", kCells, analysis.correlation);
  for (const size_t cell : analysis.path) {
    out.add_cell("search", kSteps, grid, cell);
    out.add("search_correlation", kSteps, {analysis.correlation[cell]});
  }
  const std::optional<size_t> lowest = analysis.corrected.lowest();
  out.add("partial_correlation", kCells, analysis.corrected.observed());
  out.add_cell("minimum", kTest, grid, lowest);
  out.add("minimum_correlation", kTest, {lowest ? analysis.corrected.observed()[*lowest] : kUndefined});
}

/// The lines under a test's own in the summary.
void print_details(const Analysis& analysis, const Grid& grid, std::ostream& summary) {
  const auto print_edges = [&](std::string_view what, size_t cell) {
    if (const auto edges = grid.edges(cell); !edges.empty())
      fmt::print(summary, "{:31}{} at the grid's edge in {}\n", "", what, fmt::join(edges, ", "));
  };
  print_edges("the search ends", analysis.path.back());
  if (const std::optional<size_t> lowest = analysis.corrected.lowest()) {
    const std::vector<double>& r = analysis.corrected.observed();
    fmt::print(summary,
               "{:31}within strata: {:+.2f} at the start, and {:+.2f} at the lowest, which p tests\n", "",
               r[analysis.path.front()], r[*lowest]);
    print_edges("the lowest is", *lowest);
  }
}

class Gatherer {
 public:
  Gatherer(const Plan& plan, const engine::Workspace& workspace, std::ostream& summary)
      : plan_(plan), summary_(summary) {
    if (workspace.finished(plan.masks.overlap)) overlaps_ = read_overlaps(workspace.read(plan.masks.overlap));
    if (!all_finished(workspace, plan.answers.shuffles)) return;
    for (const engine::TaskId id : plan.answers.shuffles) blocks_.push_back(workspace.read(id));
  }

  /// Conditions must come in the order that TestName counts them. Returns their names.
  std::vector<std::string> add(const std::vector<Condition>& conditions, Datasets& out) {
    std::vector<std::string> names;
    for (const Condition& condition : conditions) {
      names.push_back(condition.name);
      add_words(condition, plan_.design.words.size(), out);
      for (size_t measure = 0; measure < 2 && !overlaps_.values.empty(); ++measure) {
        const Analysis analysis = analyse(condition, overlaps_, measure, plan_.settings, plan_.key);
        add_correlations(analysis, plan_.settings.grid, out);
        if (!blocks_.empty()) add_tests(analysis, condition.name, measure, out);
      }
      ++condition_;
    }
    return names;
  }

 private:
  stats::Tally total(size_t measure, bool corrected) const {
    stats::Tally tally;
    for (const store::Reader& block : blocks_) tally.add(read_tally(block, {condition_, measure, corrected}));
    return tally;
  }

  void add_tests(const Analysis& analysis, const std::string& name, size_t measure, Datasets& out) const {
    stats::Tally corrected = total(measure, true);
    const stats::Tally uncorrected = total(measure, false);
    const double p = analysis.corrected.lower_p(corrected);
    const double p_uncorrected = analysis.uncorrected.lower_p(uncorrected);
    out.add("p_value", kTest, {p});
    out.add("p_two_sided", kTest, {analysis.corrected.two_sided_p(corrected)});
    out.add("p_adjusted", kCells, analysis.corrected.adjusted_p(corrected));
    out.add("p_uncorrected", kTest, {p_uncorrected});
    out.add("p_uncorrected_two_sided", kTest, {analysis.uncorrected.two_sided_p(uncorrected)});
    out.add("shuffles", kTest, {static_cast<double>(analysis.corrected.shuffles())});
    corrected.minima.resize(plan_.settings.permutations, kUndefined);
    out.add("null_minimum", {"measure", "permutation"}, corrected.minima);
    fmt::print(
        summary_,
        "  {:<18} {:<8}  r {:+.2f} at the start, {:+.2f} after the search; p {:.2g} (uncorrected {:.2g})\n",
        name, kMeasures[measure], analysis.correlation[analysis.path.front()],
        analysis.correlation[analysis.path.back()], p, p_uncorrected);
    print_details(analysis, plan_.settings.grid, summary_);
  }

  const Plan& plan_;
  std::ostream& summary_;
  Overlaps overlaps_{};
  std::vector<store::Reader> blocks_;
  size_t condition_ = 0;
};

void add_listeners(ListenerTable table, Datasets& out) {
  for (size_t i = 0; i < table.ticks.size(); ++i) {
    if (table.presentations[i] == 0) table.ticks[i] = kUndefined;
  }
  out.add("ticks", {"listener", "word"}, table.ticks);
  out.add("presentations", {"listener", "word"}, table.presentations);
  out.add("foil_presentations", {"listener"}, table.foil_presentations);
  out.add("hit_rate", {"listener"}, table.hit_rate);
  out.add("false_alarm_rate", {"listener"}, table.false_alarm_rate);
}

void write_contrasts(const Plan& plan, const engine::Workspace& workspace, store::Writer& results,
                     std::ostream& summary) {
  Datasets out("contrast", "");
  std::vector<std::string> names;
  for (const auto& [name, id] : plan.answers.contrasts) {
    if (!workspace.finished(id)) continue;
    names.push_back(name);
    const store::Reader file = workspace.read(id);
    std::vector<std::vector<double>> values;
    for (const char* dataset : {"difference", "difference_low", "difference_high", "difference_p"}) {
      out.add(dataset, kTest, values.emplace_back(file.array<double>(dataset)));
    }
    for (size_t measure = 0; measure < 2; ++measure) {
      fmt::print(
          summary,
          "  {}, {}: r within strata differs by {:+.2f} at the start (95% interval {:+.2f} to {:+.2f})\n",
          name, kMeasures[measure], values[0][measure], values[1][measure], values[2][measure]);
    }
  }
  out.write(names, results);
}

}  // namespace

void gather_answers(const Plan& plan, const engine::Workspace& workspace, store::Writer& results,
                    std::ostream& summary) {
  if (!workspace.finished(plan.answers.answers)) return;
  const Words words = plan.design.words;
  const std::vector<words::Sheet> sheets = read_sheets(plan.design, workspace.read(plan.answers.answers));
  const std::vector<std::string> listeners = listeners_of(sheets);
  fmt::print(summary, "masking: {} words, {} foils, {} {}listeners, {} cells\n", words.size(),
             plan.design.foils.size(), listeners.size(), plan.settings.simulation ? "simulated " : "",
             plan.settings.grid.size());
  results.scale(in_group("listener"), listeners);
  results.scale(in_group("step"), std::vector<std::string>{"start", "lc_db", "window_ms", "channels"});
  results.index_scale(in_group("permutation"), plan.settings.permutations);

  Gatherer gatherer(plan, workspace, summary);
  Datasets listening("listening", "");
  const auto names = gatherer.add(listening_conditions(words, sheets, plan.settings.strata), listening);
  for (const std::string& name : names) add_listeners(tabulate(words, sheets, name), listening);
  listening.write(names, results);
  Datasets attended("attended", "attended_");
  attended.write(gatherer.add(attended_conditions(words, sheets, plan.settings.strata), attended), results);
  write_contrasts(plan, workspace, results, summary);
}

}  // namespace cocktail::masking
