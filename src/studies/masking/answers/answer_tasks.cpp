#include "studies/masking/answers/answer_tasks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "studies/masking/answers/contrast.hpp"
#include "studies/masking/answers/simulation.hpp"

namespace cocktail::masking {
namespace {

using engine::Task;
using engine::TaskContext;

constexpr int64_t kSmallestBlock = 2500;
/// Multiplications, for each test of a block.
constexpr double kLargestBlockWork = 4e9;
constexpr double kMultiplicationsPerSecond = 2e10;

std::string path_of(TestName test, std::string_view array) {
  return fmt::format("{}_{}_{}_{}", test.condition, test.measure,
                     test.corrected ? "corrected" : "uncorrected", array);
}

void write_tally(stats::Tally tally, TestName test, store::Writer& file) {
  if (test.corrected) file.array(path_of(test, "minima"), tally.minima);
  tally.as_low.push_back(tally.as_large);
  file.array(path_of(test, "counts"), tally.as_low);
}

void write_ticks(Sheets sheets, store::Writer& file) {
  std::vector<uint8_t> ticks;
  for (const words::Sheet& sheet : sheets) ticks.insert(ticks.end(), sheet.heard.begin(), sheet.heard.end());
  file.array("ticks", ticks);
}

/// Its key holds all that later tasks take from the design.
Task answers_task(const Design& design, const MaskTasks& masks, const Settings& settings, RandomKey key) {
  Task task{
      .name = "masking/answers", .kind = "masking-answers", .needs = masks.planted, .expected_seconds = 0.01};
  for (const words::ListedWord& word : design.words) {
    task.settings.add("word", std::tuple(word.stimulus, word.item, word.story, word.occurrences.size()));
  }
  for (const words::Sheet& sheet : design.sheets) {
    task.settings.add("sheet", std::tie(sheet.listener, sheet.listening, sheet.stimulus, sheet.attended))
        .add("heard", hash_values(std::span(sheet.heard)));
  }
  if (!settings.simulation) {
    task.run = [&design](TaskContext& context) { write_ticks(design.sheets, context.output()); };
    return task;
  }
  const SimulationSettings& simulation = *settings.simulation;
  task.settings.add("simulation", std::tuple(key.value(), simulation.measure, simulation.slope,
                                             simulation.directed_slope, simulation.story_advantage));
  task.run = [&design, &simulation, key](TaskContext& context) {
    std::vector<words::Sheet> sheets = design.sheets;
    simulate_ticks(simulation, design.words, read_planted(context, 0, simulation.measure), key, sheets);
    write_ticks(sheets, context.output());
  };
  return task;
}

void run_shuffles(TaskContext& context, const Design& design, const Settings& settings, RandomKey key,
                  int64_t first, int64_t count) {
  const Overlaps overlaps = read_overlaps(context.input(0));
  const std::vector<words::Sheet> sheets = read_sheets(design, context.input(1));
  std::vector<Condition> conditions = listening_conditions(design.words, sheets, settings.strata);
  std::ranges::move(attended_conditions(design.words, sheets, settings.strata),
                    std::back_inserter(conditions));
  for (size_t condition = 0; condition < conditions.size(); ++condition) {
    context.progress(static_cast<double>(condition) / static_cast<double>(conditions.size()));
    for (size_t measure = 0; measure < 2; ++measure) {
      const Analysis analysis = analyse(conditions[condition], overlaps, measure, settings, key);
      write_tally(analysis.corrected.run(first, count), {condition, measure, true}, context.output());
      write_tally(analysis.uncorrected.run(first, count), {condition, measure, false}, context.output());
    }
  }
}

void run_contrast(TaskContext& context, const Design& design, const Settings& settings, RandomKey key,
                  const std::array<std::string, 2>& listenings) {
  const Overlaps overlaps = read_overlaps(context.input(0));
  const std::vector<words::Sheet> sheets = read_sheets(design, context.input(1));
  const auto of = [&](size_t measure) {
    return contrast(listenings, design.words, sheets, overlaps.at(measure, settings.start), settings, key);
  };
  const Contrast temporal = of(0), spectral = of(1);
  store::Writer& file = context.output();
  file.array("difference", std::array{temporal.difference, spectral.difference});
  file.array("difference_low", std::array{temporal.interval.low, spectral.interval.low});
  file.array("difference_high", std::array{temporal.interval.high, spectral.interval.high});
  file.array("difference_p", std::array{temporal.interval.p, spectral.interval.p});
}

}  // namespace

AnswerTasks plan_answers(engine::Planner& planner, const Design& design, const MaskTasks& masks,
                         const Settings& settings, RandomKey key) {
  AnswerTasks tasks{.answers = planner.add(answers_task(design, masks, settings, key.child("ticks")))};
  const std::vector needs = {masks.overlap, tasks.answers};
  const auto [by_occurrences, by_stimulus, by_story] = settings.strata;
  const Fingerprint common = Fingerprint()
                                 .add("key", key.value())
                                 .add("start", settings.start)
                                 .add("strata", std::tuple(by_occurrences, by_stimulus, by_story));
  const std::vector<Condition> conditions =
      listening_conditions(design.words, design.sheets, settings.strata);

  // Blocks double in size, so that few shuffles spread over ranks and many do not make many files.
  const auto work = static_cast<double>(settings.grid.size() * design.words.size());
  const int64_t largest = std::max(kSmallestBlock, static_cast<int64_t>(kLargestBlockWork / work));
  for (int64_t first = 0, count = 0; first < settings.permutations; first += count) {
    count = std::min(std::clamp(first, kSmallestBlock, largest), settings.permutations - first);
    tasks.shuffles.push_back(planner.add(
        {.name = fmt::format("masking/shuffles/{}-{}", first, first + count - 1),
         .kind = "masking-shuffles",
         .revision = 3,
         .settings = Fingerprint(common).add("shuffles", std::tuple(first, count, settings.permutations)),
         .needs = needs,
         .expected_seconds =
             work * static_cast<double>(2 * conditions.size() * count) / kMultiplicationsPerSecond,
         .run = [&design, &settings, key, first, count](TaskContext& context) {
           run_shuffles(context, design, settings, key, first, count);
         }}));
  }

  for (size_t first = 0; first < conditions.size(); ++first) {
    for (size_t second = first + 1; second < conditions.size(); ++second) {
      const std::array pair = {conditions[first].name, conditions[second].name};
      const std::string name = fmt::format("{} - {}", pair[0], pair[1]);
      const Task task{
          .name = "masking/contrast/" + name,
          .kind = "masking-contrast",
          .revision = 4,
          .settings = Fingerprint(common).add("pair", pair).add("bootstrap", settings.bootstrap),
          .needs = needs,
          .expected_seconds = 1e-7 * static_cast<double>(settings.bootstrap * design.words.size()),
          .run = [&design, &settings, key, pair](TaskContext& context) {
            run_contrast(context, design, settings, key.child("bootstrap"), pair);
          }};
      tasks.contrasts.emplace_back(name, planner.add(task));
    }
  }
  return tasks;
}

std::vector<words::Sheet> read_sheets(const Design& design, const store::Reader& file) {
  const auto ticks = file.array<uint8_t>("ticks");
  auto tick = ticks.begin();
  std::vector<words::Sheet> sheets = design.sheets;
  for (words::Sheet& sheet : sheets) {
    for (uint8_t& heard : sheet.heard) heard = *tick++;
  }
  return sheets;
}

stats::Tally read_tally(const store::Reader& file, TestName test) {
  stats::Tally tally{.as_low = file.array<int64_t>(path_of(test, "counts"))};
  tally.as_large = tally.as_low.back();
  tally.as_low.pop_back();
  if (test.corrected) tally.minima = file.array<double>(path_of(test, "minima"));
  return tally;
}

}  // namespace cocktail::masking
