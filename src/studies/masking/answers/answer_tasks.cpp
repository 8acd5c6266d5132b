#include "studies/masking/answers/answer_tasks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "stats/correlation.hpp"
#include "studies/masking/answers/contrast.hpp"
#include "studies/masking/answers/rows.hpp"
#include "studies/masking/answers/simulation.hpp"
#include "studies/masking/predictors/comparison.hpp"

namespace cocktail::masking {
namespace {

using engine::Task;
using engine::TaskContext;
using engine::TaskId;
using stats::kUndefined;

constexpr int64_t kSmallestBlock = 2500;
/// Multiplications, for each test of a block.
constexpr double kLargestBlockWork = 4e9;
constexpr double kMultiplicationsPerSecond = 2e10;

void label_answers(Words words, Sheets sheets, const StrataSettings& strata, store::Dataset& results) {
  for (const auto& [condition, rows] : rows_of(words, sheets, strata, results)) {
    rows.add_by_word("heard", condition.heard, condition, words.size());
    rows.add_by_word("score", condition.score, condition, words.size());
    if (!rows.prefix.empty()) continue;
    ListenerTable table = tabulate(words, sheets, condition.name);
    for (size_t i = 0; i < table.ticks.size(); ++i) {
      if (table.presentations[i] == 0) table.ticks[i] = kUndefined;
    }
    const store::Dimension listener{"listener", table.hit_rate.size()};
    rows.add("ticks", table.ticks, {listener, {"word", words.size()}});
    rows.add("hit_rate", table.hit_rate, {listener});
    rows.add("false_alarm_rate", table.false_alarm_rate, {listener});
  }
}

/// Its key holds all that later tasks take from the design, and the strata.
Task answers_task(const Design& design, const MaskTasks& masks, const Settings& settings, RandomKey key) {
  Task task{.name = "masking/answers",
            .kind = "masking-answers",
            .revision = 3,
            .inputs = {{"planted", masks.planted}},
            .expected_seconds = 0.01};
  Fingerprint given;
  for (const words::ListedWord& word : design.words)
    given.add("word", std::tuple(word.stimulus, word.item, word.story, word.occurrences.size()));
  for (const words::Sheet& sheet : design.sheets) {
    given.add("sheet", std::tie(sheet.listener, sheet.listening, sheet.stimulus, sheet.attended, sheet.count))
        .add("heard", hash_values(std::span(sheet.heard)));
  }
  task.settings.add("sheets", given.hash()).add("strata", design.strata);
  if (settings.simulation) task.settings.add(settings.simulation->key_for("answers")).add("key", key.value());
  task.run = [&design, &settings, key](TaskContext& context) {
    std::vector<words::Sheet> sheets = design.sheets;
    if (const auto& simulation = settings.simulation)
      simulate_ticks(*simulation, design.words, read_planted(context, simulation->measure), key, sheets);
    std::vector<uint8_t> ticks;
    for (const words::Sheet& sheet : sheets)
      ticks.insert(ticks.end(), sheet.heard.begin(), sheet.heard.end());
    context.results().array("answer_heard", ticks, {{"answer", ticks.size()}});
    label_answers(design.words, sheets, design.strata, context.results());
  };
  return task;
}

/// The design's sheets, with the ticks of the input "answers".
std::vector<words::Sheet> read_sheets(const Design& design, const TaskContext& context) {
  const auto ticks = context.input("answers").array<uint8_t>(engine::kResultsGroup + "/answer_heard");
  auto tick = ticks.begin();
  std::vector<words::Sheet> sheets = design.sheets;
  for (words::Sheet& sheet : sheets) {
    for (uint8_t& heard : sheet.heard) heard = *tick++;
  }
  return sheets;
}

/// One condition and measure, within a task that goes through them all.
struct Test {
  TaskContext& context;
  const Settings& settings;
  Analysis analysis;
  Rows rows;
  /// Its group in the file of a block of shuffles.
  std::string group;
  /// The fraction of the task that comes before it.
  double done;
};

void label_correlations(const Test& test) {
  const Grid& grid = test.settings.grid;
  const stats::PermutationTest within_strata = test.analysis.corrected(0);
  const std::optional<size_t> lowest = within_strata.lowest();
  test.rows.add("correlation", test.analysis.correlation(), grid.dimensions());
  test.rows.add("partial_correlation", within_strata.observed(), grid.dimensions());
  test.rows.add_cell("minimum", grid, lowest);
  test.rows.add("minimum_correlation", {lowest ? within_strata.observed()[*lowest] : kUndefined});
}

/// The paper's search and test. With one cell its shuffles are quick, so they need no tasks of their own.
void label_search(const Test& test) {
  constexpr int64_t kShufflesAtOnce = 100'000;
  const std::vector<double> correlation = test.analysis.correlation();
  const SearchPath path = search(test.settings.grid, correlation, test.settings.start);
  test.context.results().scale("step", std::vector<std::string>{"start", "lc_db", "window_ms", "channels"});
  for (const size_t cell : path) {
    test.rows.add_cell("search", test.settings.grid, cell, {{"step", path.size()}});
    test.rows.add("search_correlation", {correlation[cell]}, {{"step", path.size()}});
  }
  const stats::PermutationTest uncorrected =
      test.analysis.uncorrected(path.back(), test.settings.permutations);
  stats::Tally tally;
  for (int64_t first = 0; first < uncorrected.shuffles(); first += kShufflesAtOnce) {
    test.context.progress(test.done);
    tally.add(uncorrected.run(first, kShufflesAtOnce));
  }
  test.rows.add("p_uncorrected", {uncorrected.lower_p(tally)});
  test.rows.add("p_uncorrected_two_sided", {uncorrected.two_sided_p(tally)});
}

void write_shuffles(const Test& test, int64_t first, int64_t count) {
  stats::Tally tally = test.analysis.corrected(test.settings.permutations).run(first, count);
  tally.as_low.push_back(tally.as_large);
  test.context.output().array(test.group + "/counts", tally.as_low);
  test.context.output().array(test.group + "/minima", tally.minima);
}

/// Adds up the blocks of shuffles, with one of their files open at a time.
void label_p_values(const Test& test) {
  stats::Tally tally;
  for (size_t index = 0; index < test.context.input_count("shuffles"); ++index) {
    const store::Reader file = test.context.input("shuffles", index);
    stats::Tally block{file.array<double>(test.group + "/minima"),
                       file.array<int64_t>(test.group + "/counts")};
    block.as_large = block.as_low.back();
    block.as_low.pop_back();
    tally.add(block);
  }
  const stats::PermutationTest corrected = test.analysis.corrected(test.settings.permutations);
  test.rows.add("p_value", {corrected.lower_p(tally)});
  test.rows.add("p_two_sided", {corrected.two_sided_p(tally)});
  test.rows.add("p_adjusted", corrected.adjusted_p(tally), test.settings.grid.dimensions());
  test.rows.add("shuffles", {static_cast<double>(corrected.shuffles())});
  tally.minima.resize(test.settings.permutations, kUndefined);
  test.rows.add("null_minimum", tally.minima, {{"permutation", tally.minima.size()}});
}

void label_contrast(TaskContext& context, const Design& design, const Settings& settings, RandomKey key,
                    const std::array<std::string, 2>& listenings) {
  const Overlaps overlaps = read_overlaps(context);
  const std::vector<words::Sheet> sheets = read_sheets(design, context);
  const Rows rows{&context.results(), "", {{"contrast", 1}, {"measure", 2}}};
  for (size_t measure = 0; measure < 2; ++measure) {
    const auto [difference, interval] =
        contrast(listenings, design.words, sheets, overlaps.at(measure, settings.start), design.strata,
                 settings.bootstrap, key);
    rows.add("difference", {difference});
    rows.add("difference_low", {interval.low});
    rows.add("difference_high", {interval.high});
    rows.add("difference_p", {interval.p});
  }
}

/// Adds the tasks that compare the answers with the overlaps.
struct TestPlanner {
  engine::Planner& planner;
  const Design& design;
  const Settings& settings;
  RandomKey key;
  std::map<std::string, std::vector<TaskId>> inputs;

  /// A task of the kind "masking-NAME", which still lacks its work.
  Task task(const std::string& name, double expected_seconds) const {
    return {.name = "masking/" + name,
            .kind = "masking-" + name,
            .settings = settings.key_for(name).add("key", key.value()),
            .inputs = inputs,
            .expected_seconds = expected_seconds};
  }

  TaskId add_for_each_test(Task task, std::function<void(const Test&)> work) const {
    task.run = [&design = design, &settings = settings, key = key,
                work = std::move(work)](TaskContext& context) {
      const Overlaps overlaps = read_overlaps(context);
      auto conditions = rows_of(design.words, read_sheets(design, context), design.strata, context.results());
      for (size_t index = 0; index < conditions.size(); ++index) {
        auto& [condition, rows] = conditions[index];
        const double done = static_cast<double>(index) / static_cast<double>(conditions.size());
        context.progress(done);
        rows.leading.push_back({"measure", 2});
        for (size_t measure = 0; measure < 2; ++measure) {
          work({context, settings, Analysis(condition, overlaps, measure, key), rows,
                fmt::format("{}_{}", index, measure), done});
        }
      }
    };
    return planner.add(std::move(task));
  }

  void publish_tests(size_t listenings) const {
    const auto work = static_cast<double>(settings.grid.size() * design.words.size());
    const double seconds_each = work * static_cast<double>(2 * listenings) / kMultiplicationsPerSecond;
    planner.publish(kGroup, add_for_each_test(task("correlation", 0.01), label_correlations));
    const double search_seconds =
        1e-8 * static_cast<double>(listenings * settings.permutations * design.words.size());
    planner.publish(kGroup, add_for_each_test(task("search", search_seconds), label_search));

    // Blocks double in size, so that few shuffles spread over ranks and many do not make many files.
    Task total = task("test", 0.01);
    const int64_t largest = std::max(kSmallestBlock, static_cast<int64_t>(kLargestBlockWork / work));
    for (int64_t first = 0, count = 0; first < settings.permutations; first += count) {
      count = std::min(std::clamp(first, kSmallestBlock, largest), settings.permutations - first);
      Task block = task("shuffles", seconds_each * static_cast<double>(count));
      block.name += fmt::format("/{}-{}", first, first + count - 1);
      block.revision = 4;
      block.settings.add("shuffles", std::tuple(first, count));
      total.inputs["shuffles"].push_back(
          add_for_each_test(block, [first, count](const Test& test) { write_shuffles(test, first, count); }));
    }
    planner.publish(kGroup, add_for_each_test(total, label_p_values));
  }

  /// The predictors' own tests do not need the overlaps, so they gain none of their axes.
  void publish_rivals(const std::vector<TaskId>& predictors) const {
    const auto words = static_cast<double>(design.words.size());
    Task tests = task("rivals", 4e-4 * words);
    tests.inputs = {{"answers", inputs.at("answers")}, {"predictors", predictors}};
    tests.run = [&design = design, &settings = settings, key = key.child("rivals")](TaskContext& context) {
      const std::vector<double> values = read_predictors(context);
      for (const auto& [condition, rows] :
           rows_of(design.words, read_sheets(design, context), design.strata, context.results())) {
        context.progress(0);
        label_predictor_tests(condition, values, settings.permutations, key, rows);
      }
    };
    planner.publish(kGroup, planner.add(std::move(tests)));

    Task held_out = task("holdout", 2e-7 * words * static_cast<double>(settings.grid.size()));
    held_out.inputs["predictors"] = predictors;
    planner.publish(kGroup, add_for_each_test(held_out, [key = key.child("folds")](const Test& test) {
                      label_rivalry(compare_with_rivals(test.analysis, read_predictors(test.context), key),
                                    test.rows);
                    }));
  }

  void publish_contrasts(const std::vector<Condition>& listenings) const {
    std::vector<std::string> names;
    for (size_t first = 0; first < listenings.size(); ++first) {
      for (size_t second = first + 1; second < listenings.size(); ++second) {
        const std::array pair = {listenings[first].name, listenings[second].name};
        names.push_back(fmt::format("{} - {}", pair[0], pair[1]));
        Task one = task("contrast", 1e-7 * static_cast<double>(settings.bootstrap * design.words.size()));
        one.name += "/" + names.back();
        one.revision = 5;
        one.settings.add("pair", pair);
        one.run = [&design = design, &settings = settings, key = key, pair](TaskContext& context) {
          label_contrast(context, design, settings, key.child("bootstrap"), pair);
        };
        planner.publish(kGroup, planner.add(one), {.offsets = {{"contrast", names.size() - 1}}});
      }
    }
    if (!names.empty()) planner.publish(kGroup, store::Dataset().scale("contrast", names));
  }
};

}  // namespace

void plan_answers(engine::Planner& planner, const Design& design, const MaskTasks& masks,
                  const Settings& settings, RandomKey key) {
  const TaskId answers = planner.add(answers_task(design, masks, settings, key.child("ticks")));
  planner.publish(kGroup, answers);
  const TestPlanner tests{
      planner, design, settings, key, {{"overlap", {masks.overlap}}, {"answers", {answers}}}};
  const std::vector<Condition> listenings = listening_conditions(design.words, design.sheets, design.strata);
  tests.publish_tests(listenings.size());
  tests.publish_rivals(masks.predictors);
  tests.publish_contrasts(listenings);
}

}  // namespace cocktail::masking
