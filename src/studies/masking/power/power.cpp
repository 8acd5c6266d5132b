#include "studies/masking/power/power.hpp"

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "stats/correlation.hpp"
#include "studies/masking/answers/contrast.hpp"
#include "studies/masking/answers/simulation.hpp"
#include "studies/masking/power/simulated_study.hpp"
#include "studies/masking/results.hpp"

namespace cocktail::masking {
namespace {

constexpr double kAlpha = 0.05;
constexpr double kWantedPower = 0.8;
constexpr int64_t kStudiesPerTask = 500;
const std::vector<std::string> kTests = {"undirected", "difference"};

}  // namespace

PowerPlan::PowerPlan(engine::Planner& planner, const Design& design, const Settings& settings,
                     PowerSettings power, SimulationSettings simulation, RandomKey key)
    : power_(std::move(power)),
      simulation_(std::move(simulation)),
      settings_(settings),
      pool_{.stimuli = design.stimuli} {
  settings_.permutations = power_.permutations;
  settings_.bootstrap = power_.bootstrap;
  SimulationSettings point = simulation_;
  point.foils = 0;  // They are in no test.
  point.words_per_story = power_.words.back();
  for (const Stories& stories : pool_.stimuli)
    simulated_checklist(point, stories.transcripts, key);  // May refuse.
  pool_.words = pool_words(point, pool_.stimuli);
  check_words(pool_, settings_);
  measured_ = plan_pool(planner, pool_, settings_, key);

  for (const double slope : power_.slope) {
    for (const int64_t words : power_.words) {
      for (const int64_t listeners : power_.listeners) {
        std::tie(point.slope, point.words_per_story, point.listeners) = std::tie(slope, words, listeners);
        add_point(planner, point, key.child("power"));
      }
    }
  }
}

void PowerPlan::add_point(engine::Planner& planner, const SimulationSettings& point, RandomKey key) {
  const auto [by_occurrences, by_stimulus, by_story] = settings_.strata;
  Fingerprint common;
  common.add("size", std::tuple(point.listeners, point.presentations, point.words_per_story))
      .add("effect", std::tuple(point.measure, point.slope, point.directed_slope, point.story_advantage))
      .add("tests", std::tuple(key.value(), settings_.start, power_.permutations, power_.bootstrap))
      .add("strata", std::tuple(by_occurrences, by_stimulus, by_story));
  for (const words::ListedWord& word : pool_.words) common.add("word", std::tuple(word.stimulus, word.story));
  const auto words = static_cast<double>(2 * point.words_per_story * pool_.stimuli.size());
  const double seconds_each = words * (5e-11 * settings_.grid.size() * (power_.permutations + 400) +
                                       2e-9 * power_.bootstrap * (point.listeners + 20));
  std::vector<engine::TaskId>& blocks = points_.emplace_back();
  for (int64_t first = 0; first < power_.studies; first += kStudiesPerTask) {
    const int64_t count = std::min(kStudiesPerTask, power_.studies - first);
    blocks.push_back(planner.add(
        {.name = fmt::format("masking/power/slope{}/words{}/listeners{}/{}-{}", point.slope,
                             point.words_per_story, point.listeners, first, first + count - 1),
         .kind = "masking-power",
         .revision = 2,
         .settings = Fingerprint(common).add("studies", std::tuple(first, count)),
         .needs = measured_,
         .expected_seconds = seconds_each * static_cast<double>(count),
         .run = [=, this](engine::TaskContext& context) { simulate(context, point, first, count, key); }}));
  }
}

/// Writes, for each study, whether each test found the effect, and r within strata at the start of the
/// search.
void PowerPlan::simulate(engine::TaskContext& context, const SimulationSettings& point, int64_t first,
                         int64_t count, RandomKey key) const {
  const WordPool pool{pool_.words, read_overlaps(context.input(0)), read_planted(context, 1, point.measure)};
  std::vector<double> undirected, difference, correlation;
  for (int64_t index = 0; index < count; ++index) {
    context.progress(static_cast<double>(index) / static_cast<double>(count));
    const RandomKey own = key.child("study", first + index);
    const auto [words, overlaps, sheets] = simulate_study(point, pool_.stimuli, pool, own);
    const Condition condition = listening_conditions(words, sheets, settings_.strata).front();
    const Analysis analysis = analyse(condition, overlaps, point.measure, settings_, own);
    const stats::PermutationTest& test = analysis.corrected;
    undirected.push_back(test.lower_p(test.run(0, test.shuffles())) <= kAlpha ? 1 : 0);
    correlation.push_back(test.observed()[settings_.start]);
    const Contrast gap = contrast({"undirected", "directed"}, words, sheets,
                                  overlaps.at(point.measure, settings_.start), settings_, own);
    difference.push_back(gap.interval.high < 0 ? 1 : 0);
  }
  context.output().array("undirected", undirected);
  context.output().array("difference", difference);
  context.output().array("correlation", correlation);
}

void PowerPlan::gather(const engine::Workspace& workspace, store::Writer& results,
                       std::ostream& summary) const {
  // For each point, the mean over the studies in which the value is defined.
  const auto means_of = [&](const std::string& name) {
    std::vector<double> means;
    for (const std::vector<engine::TaskId>& blocks : points_) {
      std::vector<double> values;
      if (all_finished(workspace, blocks)) {
        for (const engine::TaskId id : blocks) append(values, workspace.read(id).array<double>(name));
      }
      std::erase_if(values, [](double value) { return std::isnan(value); });
      means.push_back(values.empty() ? stats::kUndefined
                                     : std::accumulate(values.begin(), values.end(), 0.0) / values.size());
    }
    return means;
  };
  std::vector<double> power;
  for (const std::string& test : kTests) append(power, means_of(test));

  results.scale(in_group("power/test"), kTests);
  results.scale(in_group("power/slope"), power_.slope);
  results.scale(in_group("power/words"), power_.words);
  results.scale(in_group("power/listeners"), power_.listeners);
  results.labelled(in_group("power/power"), power, {"test", "slope", "words", "listeners"});
  results.labelled(in_group("power/mean_correlation"), means_of("correlation"),
                   {"slope", "words", "listeners"});
  results.attribute(in_group("power"), "studies", power_.studies);
  results.attribute(in_group("power"), "presentations", simulation_.presentations);
  results.attribute(in_group("power"), "directed_slope", simulation_.directed_slope);
  results.attribute(in_group("power"), "overlap_measure", kMeasures[simulation_.measure]);

  if (std::ranges::any_of(power, [](double value) { return std::isnan(value); })) return;
  fmt::print(
      summary,
      "power: fewest undirected listeners of each stimulus for {:.0f}%, with {} words from each story\n",
      100 * kWantedPower, fmt::join(power_.words, " / "));
  auto row = power.begin();
  for (const double slope : power_.slope) {
    std::vector<std::string> needed;
    for (size_t words = 0; words < power_.words.size(); ++words, row += power_.listeners.size()) {
      const size_t enough = std::find_if(row, row + power_.listeners.size(),
                                         [](double share) { return share >= kWantedPower; }) -
                            row;
      needed.push_back(enough < power_.listeners.size() ? std::to_string(power_.listeners[enough])
                                                        : fmt::format("over {}", power_.listeners.back()));
    }
    if (slope < 0) fmt::print(summary, "  slope {}: {}\n", slope, fmt::join(needed, " / "));
  }
}

}  // namespace cocktail::masking
