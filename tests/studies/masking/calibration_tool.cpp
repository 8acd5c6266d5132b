// calibration_tool SWEEP FOLDER STUDIES [a.b=VALUE]... simulates many studies on a sweep's first stimulus,
// each with a new checklist and new listeners, and prints as CSV the share in which each test gives p <=
// 0.05.

#include <fmt/format.h>

#include <map>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "studies/masking/answers/contrast.hpp"
#include "studies/masking/answers/simulation.hpp"
#include "studies/masking/masks/overlap.hpp"
#include "studies/masking/masks/stories.hpp"
#include "studies/masking/power/simulated_study.hpp"

namespace cocktail::masking {
namespace {

WordPool measure_pool(const Settings& settings, const SimulationSettings& simulation, const Stories& stories,
                      Stimulus& stimulus) {
  WordPool pool{pool_words(simulation, {&stories, 1})};
  const size_t count = pool.words.size();
  pool.overlaps = {std::vector<double>(2 * settings.grid.size() * count), count};
  const auto& [channel_counts, window_ms, lc_db] = settings.grid;
  for (size_t word = 0; word < count; ++word) {
    for (const words::Interval& occurrence : pool.words[word].occurrences) {
      const std::array span = {span_of(occurrence)};
      pool.planted.push_back(measure_overlaps(stimulus, span, kPlantedPoint.channels,
                                              {&kPlantedPoint.window_ms, 1},
                                              {&kPlantedPoint.lc_db, 1})[simulation.measure]);
      std::array<size_t, 2> rows = {0, settings.grid.size()};
      for (const int64_t channels : channel_counts) {
        const Overlaps slice{measure_overlaps(stimulus, span, channels, window_ms, lc_db)};
        for (size_t measure = 0; measure < 2; ++measure) {
          for (const double value : slice.of(measure))
            pool.overlaps.values[rows[measure]++ * count + word] +=
                value / pool.words[word].occurrences.size();
        }
      }
    }
  }
  return pool;
}

void count_rejections(const SimulatedStudy& study, const Settings& settings, RandomKey key,
                      std::map<std::string, int>& rejections) {
  const auto& [words, overlaps, sheets] = study;
  const auto count = [&](std::string_view test, std::string_view listening, size_t measure, double p) {
    rejections[fmt::format("{},{},{}", test, listening, kMeasures[measure])] += p <= 0.05 ? 1 : 0;
  };
  const auto p_of = [](const stats::PermutationTest& test) {
    return test.lower_p(test.run(0, test.shuffles()));
  };
  for (size_t measure = 0; measure < 2; ++measure) {
    const Contrast gap =
        contrast({"undirected", "directed"}, words, sheets, overlaps.at(measure, settings.start),
                 settings.strata, settings.bootstrap, key);
    count("difference", "both", measure, gap.interval.p);
    for (const Condition& condition : listening_conditions(words, sheets, settings.strata)) {
      const Analysis analysis(condition, overlaps, measure, key);
      const size_t searched = search(settings.grid, analysis.correlation(), settings.start).back();
      count("corrected", condition.name, measure, p_of(analysis.corrected(settings.permutations)));
      count("uncorrected", condition.name, measure,
            p_of(analysis.uncorrected(searched, settings.permutations)));
    }
  }
}

void calibrate(const config::Setting& sweep, const Settings& settings, const std::filesystem::path& folder,
               int studies) {
  if (!settings.simulation) throw UserError("masking.responses", "must be simulated");
  const SimulationSettings& simulation = *settings.simulation;
  const RandomKey key(sweep["seed"].integer({0, INT64_MAX}, 1));
  engine::Workspace workspace{.folder = folder};
  const engine::Placement placement;
  engine::Planner planner(workspace, placement, 1, false);
  const Stories stories = prepare_stories(planner, settings.stimuli[0], settings.grid);
  std::array recordings = stories.recordings;
  for (Recording& recording : recordings)
    recording.spectrum = noise_spectrum(settings.masks.noise, recording.samples);
  Stimulus stimulus(recordings, settings.masks, key.child("noise"));

  const WordPool pool = measure_pool(settings, simulation, stories, stimulus);
  std::map<std::string, int> rejections;
  for (int study = 0; study < studies; ++study) {
    const RandomKey own = key.child("study", study);
    count_rejections(simulate_study(simulation, {&stories, 1}, pool, own), settings, own, rejections);
  }
  fmt::print("test,listening,measure,rejected\n");
  for (const auto& [name, count] : rejections) fmt::print("{},{}\n", name, 1.0 * count / studies);
}

}  // namespace
}  // namespace cocktail::masking

int main(int argc, char** argv) {
  using namespace cocktail;
  try {
    if (argc < 4) throw UserError("usage", "calibration_tool SWEEP FOLDER STUDIES [a.b=VALUE]...");
    const auto sweep = config::Setting::load(argv[1], {argv + 4, argv + argc});
    const config::Grid one_point(sweep["masking"], 1, [&](config::Grid& grid) {
      masking::calibrate(sweep, masking::Settings::read(sweep["masking"], grid), argv[2], std::stoi(argv[3]));
    });
  } catch (const std::exception& error) {
    log::error(error.what());
    return 2;
  }
}
