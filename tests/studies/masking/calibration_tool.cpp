// calibration_tool SWEEP FOLDER STUDIES [a.b=VALUE]... simulates many studies on a sweep's first stimulus,
// each with a new checklist and new listeners, and prints as CSV the share in which each test gives p <=
// 0.05.

#include <fmt/format.h>

#include <map>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "studies/masking/contrast.hpp"
#include "studies/masking/overlap.hpp"
#include "studies/masking/simulation.hpp"
#include "studies/masking/stories.hpp"

namespace cocktail::masking {
namespace {

/// One occurrence's overlaps: (measure, cell), and (measure) at the planted point.
struct Measured {
  std::array<std::vector<double>, 2> grid;
  std::vector<double> planted;
};

class Simulator {
 public:
  Simulator(const Settings& settings, const Stories& stories, Stimulus& stimulus)
      : settings_(settings),
        simulation_(settings.simulation.value()),
        stories_(stories),
        stimulus_(stimulus) {}

  void run_study(RandomKey key, std::map<std::string, int>& rejections) {
    const auto checklist = simulated_checklist(simulation_, stories_.transcripts, key.child("checklist"));
    const auto words = words::find_listed(checklist, stories_.transcripts, 0);
    const size_t cells = settings_.grid.size();
    Overlaps overlaps{std::vector<double>(2 * cells * words.size()), words.size()};
    std::vector<double> planted;
    for (size_t word = 0; word < words.size(); ++word) {
      const auto count = static_cast<double>(words[word].occurrences.size());
      for (const words::Interval& occurrence : words[word].occurrences) {
        const Measured& measured = measure(span_of(occurrence));
        planted.push_back(measured.planted[simulation_.measure]);
        for (size_t row = 0; row < 2 * cells; ++row)
          overlaps.values[row * words.size() + word] += measured.grid[row / cells][row % cells] / count;
      }
    }
    auto sheets = blank_sheets(simulation_, {checklist}, key.child("attended"));
    simulate_ticks(simulation_, words, planted, key.child("ticks"), sheets);

    const auto count = [&](std::string_view test, std::string_view listening, size_t measure, double p) {
      rejections[fmt::format("{},{},{}", test, listening, kMeasures[measure])] += p <= 0.05 ? 1 : 0;
    };
    const auto p_of = [](const stats::PermutationTest& test) {
      return test.lower_p(test.run(0, test.shuffles()));
    };
    const auto contrasts = contrast({"undirected", "directed"}, words, sheets, overlaps, settings_, key);
    for (size_t measure = 0; measure < 2; ++measure) {
      count("difference", "both", measure, contrasts[measure].interval.p);
      for (const Condition& condition : listening_conditions(words, sheets, settings_.strata)) {
        const Analysis analysis = analyse(condition, overlaps, measure, settings_, key);
        count("corrected", condition.name, measure, p_of(analysis.corrected));
        count("uncorrected", condition.name, measure, p_of(analysis.uncorrected));
      }
    }
  }

 private:
  const Measured& measure(Span span) {
    Measured& measured = known_[{span.begin, span.end}];
    if (!measured.planted.empty()) return measured;
    const auto& [channel_counts, window_ms, lc_db] = settings_.grid;
    for (const int64_t channels : channel_counts) {
      const Overlaps slice{measure_overlaps(stimulus_, {&span, 1}, channels, window_ms, lc_db)};
      for (size_t index = 0; index < 2; ++index)
        std::ranges::copy(slice.of(index), std::back_inserter(measured.grid[index]));
    }
    measured.planted = measure_overlaps(stimulus_, {&span, 1}, kPlantedPoint.channels,
                                        {&kPlantedPoint.window_ms, 1}, {&kPlantedPoint.lc_db, 1});
    return measured;
  }

  const Settings& settings_;
  const SimulationSettings& simulation_;
  const Stories& stories_;
  Stimulus& stimulus_;
  std::map<std::pair<int64_t, int64_t>, Measured> known_;
};

void calibrate(const config::Setting& sweep, const std::filesystem::path& folder, int studies) {
  const Settings settings = read_settings(sweep["masking"]);
  const RandomKey key(sweep["seed"].integer({0, INT64_MAX}, 1));
  engine::Workspace workspace{.folder = folder};
  const engine::Placement placement;
  engine::Planner planner(workspace, placement, 1, false);
  const Stories stories = prepare_stories(planner, settings.stimuli[0], settings.grid);
  std::array recordings = stories.recordings;
  for (Recording& recording : recordings)
    recording.spectrum = noise_spectrum(settings.masks.noise, recording.samples);
  Stimulus stimulus(recordings, settings.masks, key.child("noise"));

  Simulator simulator(settings, stories, stimulus);
  std::map<std::string, int> rejections;
  for (int study = 0; study < studies; ++study) simulator.run_study(key.child("study", study), rejections);
  fmt::print("test,listening,measure,rejected\n");
  for (const auto& [name, count] : rejections) fmt::print("{},{}\n", name, 1.0 * count / studies);
}

}  // namespace
}  // namespace cocktail::masking

int main(int argc, char** argv) {
  using namespace cocktail;
  try {
    if (argc < 4) throw UserError("usage", "calibration_tool SWEEP FOLDER STUDIES [a.b=VALUE]...");
    masking::calibrate(config::Setting::load(argv[1], {argv + 4, argv + argc}), argv[2], std::stoi(argv[3]));
  } catch (const std::exception& error) {
    log::error(error.what());
    return 2;
  }
}
