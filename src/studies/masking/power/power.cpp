#include "studies/masking/power/power.hpp"

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <cmath>

#include "studies/masking/answers/contrast.hpp"
#include "studies/masking/answers/simulation.hpp"
#include "studies/masking/masks/mask_tasks.hpp"
#include "studies/masking/power/simulated_study.hpp"

namespace cocktail::masking {
namespace {

using engine::Task;
using engine::TaskContext;

constexpr double kAlpha = 0.05;
constexpr double kWantedPower = 0.8;
constexpr int64_t kStudiesPerTask = 500;

/// Writes, for each study, whether each test found the effect, and r within strata at the start of the
/// search.
void simulate_block(TaskContext& context, const Design& pool, const Settings& settings,
                    const PowerSettings& power, const SimulationSettings& point, int64_t first, int64_t count,
                    RandomKey key) {
  const WordPool measured{pool.words, read_overlaps(context), read_planted(context, point.measure)};
  std::vector<double> undirected, difference, correlation;
  for (int64_t index = 0; index < count; ++index) {
    context.progress(static_cast<double>(index) / static_cast<double>(count));
    const RandomKey own = key.child("study", first + index);
    const auto [words, overlaps, sheets] = simulate_study(point, pool.stimuli, measured, own);
    const Condition condition = listening_conditions(words, sheets, settings.strata).front();
    const stats::PermutationTest test =
        Analysis(condition, overlaps, point.measure, own).corrected(power.permutations);
    undirected.push_back(test.lower_p(test.run(0, test.shuffles())) <= kAlpha ? 1 : 0);
    correlation.push_back(test.observed()[settings.start]);
    const Contrast gap =
        contrast({"undirected", "directed"}, words, sheets, overlaps.at(point.measure, settings.start),
                 settings.strata, power.bootstrap, own);
    difference.push_back(gap.interval.high < 0 ? 1 : 0);
  }
  context.output().array("undirected", undirected);
  context.output().array("difference", difference);
  context.output().array("correlation", correlation);
}

/// Takes each mean over the studies in which the value is defined.
void average_blocks(TaskContext& context) {
  const auto mean_of = [&](const std::string& name) {
    std::vector<double> values;
    for (size_t block = 0; block < context.input_count("studies"); ++block)
      std::ranges::copy(context.input("studies", block).array<double>(name), std::back_inserter(values));
    return store::Dataset().array(name, values, {{"study", values.size()}}).mean(name);
  };
  context.results()
      .array("power", std::array{mean_of("undirected"), mean_of("difference")}, {{"test", 2}})
      .array("mean_correlation", std::array{mean_of("correlation")}, {});
}

/// Adds the studies of one slope and size, and returns the task that averages them.
engine::TaskId add_point(engine::Planner& planner, const Design& pool, const MaskTasks& masks,
                         const Settings& settings, const PowerSettings& power,
                         const SimulationSettings& point, RandomKey key) {
  Fingerprint common = settings.key_for("power").add(point.key_for("power")).add(power.key_for("power"));
  common.add("point", std::tuple(point.slope, point.words_per_story, point.listeners))
      .add("strata", settings.strata)
      .add("key", key.value());
  for (const words::ListedWord& word : pool.words) common.add("word", std::tuple(word.stimulus, word.story));
  const auto words = static_cast<double>(2 * point.words_per_story * pool.stimuli.size());
  const double seconds_each = words * (5e-11 * settings.grid.size() * (power.permutations + 400) +
                                       2e-9 * power.bootstrap * (point.listeners + 20));
  Task mean{.name = fmt::format("masking/power/slope{}/words{}/listeners{}", point.slope,
                                point.words_per_story, point.listeners),
            .kind = "masking-power-mean",
            .expected_seconds = 0.01,
            .run = average_blocks};
  for (int64_t first = 0; first < power.studies; first += kStudiesPerTask) {
    const int64_t count = std::min(kStudiesPerTask, power.studies - first);
    mean.inputs["studies"].push_back(
        planner.add({.name = fmt::format("{}/{}-{}", mean.name, first, first + count - 1),
                     .kind = "masking-power",
                     .revision = 2,
                     .settings = Fingerprint(common).add("studies", std::tuple(first, count)),
                     .inputs = {{"overlap", {masks.overlap}}, {"planted", masks.planted}},
                     .expected_seconds = seconds_each * static_cast<double>(count),
                     .run = [=, &pool, &settings, &power](TaskContext& context) {
                       simulate_block(context, pool, settings, power, point, first, count, key);
                     }}));
  }
  return planner.add(std::move(mean));
}

}  // namespace

Design prepare_pool(const Design& design, const Settings& settings, const PowerSettings& power,
                    SimulationSettings largest, RandomKey key) {
  largest.words_per_story = power.words.back();
  for (const Stories& stories : design.stimuli)
    simulated_checklist(largest, stories.transcripts, key);  // May refuse.
  Design pool{
      .stimuli = design.stimuli, .sounds = design.sounds, .words = pool_words(largest, design.stimuli)};
  check_words(pool, settings);
  return pool;
}

void plan_power(engine::Planner& planner, const Design& pool, const Settings& settings,
                const PowerSettings& power, SimulationSettings point, RandomKey key) {
  point.foils = 0;  // They are in no test.
  planner.publish(kPowerGroup, store::Dataset()
                                   .scale("test", std::vector<std::string>{"undirected", "difference"})
                                   .scale("slope", power.slope)
                                   .scale("words", power.words)
                                   .scale("listeners", power.listeners)
                                   .attribute("studies", power.studies)
                                   .attribute("presentations", point.presentations)
                                   .attribute("directed_slope", point.directed_slope)
                                   .attribute("overlap_measure", kMeasures[point.measure]));
  const MaskTasks masks = plan_pool(planner, pool, settings, key);
  for (size_t slope = 0; slope < power.slope.size(); ++slope) {
    for (size_t words = 0; words < power.words.size(); ++words) {
      for (size_t listeners = 0; listeners < power.listeners.size(); ++listeners) {
        point.slope = power.slope[slope];
        point.words_per_story = power.words[words];
        point.listeners = power.listeners[listeners];
        planner.publish(kPowerGroup,
                        add_point(planner, pool, masks, settings, power, point, key.child("power")),
                        {.added = {{"slope", slope}, {"words", words}, {"listeners", listeners}}});
      }
    }
  }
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
