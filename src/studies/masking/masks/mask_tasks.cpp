#include "studies/masking/masks/mask_tasks.hpp"

#include <fmt/ranges.h>

#include "studies/masking/answers/simulation.hpp"
#include "studies/masking/masks/overlap.hpp"
#include "studies/masking/masks/word_details.hpp"
#include "studies/masking/predictors/predictors.hpp"

namespace cocktail::masking {

/// Lets fingerprints hold spans.
auto format_as(Span span) { return std::pair(span.begin, span.end); }

namespace {

using engine::Task;
using engine::TaskContext;
using engine::TaskId;

/// About a second of filtering with 128 channels.
constexpr size_t kOccurrencesPerTask = 1000;
/// Cells times occurrences, which bounds a task's memory on fine grids.
constexpr size_t kValuesPerTask = 2'000'000;

/// Successive occurrences in one pair of recordings.
struct Run {
  size_t pair;
  std::vector<Span> spans;
  /// The word that each is of.
  std::vector<size_t> words;
};

/// Occurrences in one set of sounds that are filtered in one task.
struct Block {
  size_t set;
  std::vector<Run> runs;
  size_t occurrences = 0;
};

std::vector<Block> divide_occurrences(const Design& design, const Grid& grid) {
  const size_t most =
      std::min(kOccurrencesPerTask, kValuesPerTask / (grid.window_ms.size() * grid.lc_db.size()));
  std::vector<Block> blocks;
  for (size_t index = 0; index < design.words.size(); ++index) {
    const auto [set, pair] = design.sounds.places[design.words[index].stimulus];
    for (const words::Interval& occurrence : design.words[index].occurrences) {
      if (blocks.empty() || blocks.back().set != set || blocks.back().occurrences == most)
        blocks.push_back({set});
      std::vector<Run>& runs = blocks.back().runs;
      if (runs.empty() || runs.back().pair != pair) runs.push_back({pair});
      runs.back().spans.push_back(span_of(occurrence));
      runs.back().words.push_back(index);
      ++blocks.back().occurrences;
    }
  }
  return blocks;
}

/// Averages the slices, which are ordered by number of channels and then by block. A slice holds
/// (measure, window_ms, lc_db, occurrence) for one run after another.
void merge_slices(TaskContext& context, const std::vector<Block>& blocks, Words words, const Grid& grid) {
  const size_t slice_cells = grid.size() / grid.channels.size();
  std::vector<double> sums(2 * grid.size() * words.size());
  for (size_t input = 0; input < context.input_count("slices"); ++input) {
    const auto slice = context.input("slices", input).array<double>("overlap");
    const double* value = slice.data();
    for (const Run& run : blocks[input % blocks.size()].runs) {
      for (size_t measure = 0; measure < 2; ++measure) {
        const size_t first_row = measure * grid.size() + input / blocks.size() * slice_cells;
        for (size_t row = first_row; row < first_row + slice_cells; ++row) {
          for (const size_t word : run.words) sums[row * words.size() + word] += *value++;
        }
      }
    }
  }
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] /= static_cast<double>(words[i % words.size()].occurrences.size());
  store::Dimensions dimensions = grid.dimensions();
  dimensions.insert(dimensions.begin(), {"measure", 2});
  dimensions.push_back({"word", words.size()});
  context.results().array("overlap", sums, dimensions);
}

/// Gives one of a set's pairs, with its noise.
using OpenStimulus = std::function<Stimulus(size_t pair)>;

struct MaskPlanner {
  engine::Planner& planner;
  const Design& design;
  const Settings& settings;
  RandomKey key;
  std::vector<Block> blocks = divide_occurrences(design, settings.grid);

  /// One for each block.
  std::vector<TaskId> slices(int64_t channels, const std::vector<double>& window_ms,
                             const std::vector<double>& lc_db, std::string_view label) {
    std::vector<TaskId> ids;
    ids.reserve(blocks.size());
    for (const Block& block : blocks) {
      Task task{.name = fmt::format("{}{}/block{}", label, channels, ids.size()),
                .kind = "masking-slice",
                .settings = settings.key_for("slice")
                                .add("channels", channels)
                                .add("window_ms", window_ms)
                                .add("lc_db", lc_db),
                .expected_seconds = 1e-5 * static_cast<double>(block.occurrences * (channels + 32))};
      for (const Run& run : block.runs) task.settings.add("pair", run.pair).add("spans", run.spans);
      ids.push_back(
          add(task, block.set, [=, runs = block.runs](const OpenStimulus& open, TaskContext& context) {
            std::vector<double> overlaps;
            for (size_t index = 0; index < runs.size(); ++index) {
              const auto progress = [&](double fraction) {
                context.progress((static_cast<double>(index) + fraction) / static_cast<double>(runs.size()));
              };
              Stimulus stimulus = open(runs[index].pair);
              const auto own =
                  measure_overlaps(stimulus, runs[index].spans, channels, window_ms, lc_db, progress);
              overlaps.insert(overlaps.end(), own.begin(), own.end());
            }
            context.output().array("overlap", overlaps);
          }));
    }
    return ids;
  }

  /// `prefix` goes before the tasks' names.
  MaskTasks overlaps(const std::string& prefix) {
    MaskTasks tasks{overlap(prefix)};
    const auto [channels, window_ms, lc_db] = kPlantedPoint;
    if (settings.simulation) tasks.planted = slices(channels, {window_ms}, {lc_db}, prefix + "planted");
    return tasks;
  }

  TaskId overlap(const std::string& prefix) {
    Task task{.name = "masking/" + prefix + "overlap", .kind = "masking-overlap", .expected_seconds = 0.01};
    const Grid& grid = settings.grid;
    for (const int64_t channels : grid.channels) {
      std::ranges::copy(slices(channels, grid.window_ms, grid.lc_db, prefix + "channels"),
                        std::back_inserter(task.inputs["slices"]));
    }
    for (const Block& block : blocks) {
      for (const Run& run : block.runs) task.settings.add("words", run.words);
    }
    task.run = [blocks = blocks, words = Words(design.words), &grid](TaskContext& context) {
      merge_slices(context, blocks, words, grid);
    };
    return planner.add(std::move(task));
  }

  /// Publishes a task of the kind "masking-NAME" that measures a set's words without the noise.
  TaskId publish_for_words(const std::string& name, size_t index,
                           std::function<void(Words, TaskContext&)> work) {
    const Words words = std::ranges::equal_range(
        design.words, index, {}, [&](const auto& word) { return design.sounds.set_of(word); });
    const SoundSet& set = design.sounds.sets[index];
    Task task{.name = fmt::format("masking/{}/{}", set.name, name),
              .kind = "masking-" + name,
              .settings = settings.key_for(name),
              .inputs = {{"stories", {set.tasks[0], set.tasks[1]}}},
              .expected_seconds = 5e-4 * static_cast<double>(words.size()),
              .run = [words, work = std::move(work)](TaskContext& context) { work(words, context); }};
    for (const words::ListedWord& word : words) {
      task.settings.add("pair", design.sounds.places[word.stimulus].pair).add("story", word.story);
      for (const words::Interval& occurrence : word.occurrences)
        task.settings.add("span", span_of(occurrence));
    }
    const TaskId id = planner.add(std::move(task));
    planner.publish(kGroup, id, {.offsets = {{"word", words.data() - design.words.data()}}});
    return id;
  }

  TaskId example() {
    const words::ListedWord& word = design.words[design.example];
    const Span span = span_of(word.occurrences[0]);
    const Point point = settings.grid.point(settings.start);
    const Sounds::Place place = design.sounds.places[word.stimulus];
    const Task task{.name = "example",
                    .kind = "masking-example",
                    .settings = settings.key_for("example")
                                    .add("pair", place.pair)
                                    .add("span", span)
                                    .add("point", std::tuple(point.channels, point.window_ms, point.lc_db)),
                    .expected_seconds = 0.01};
    return add(task, place.set, [=](const OpenStimulus& open, TaskContext& context) {
      Stimulus stimulus = open(place.pair);
      context.results() = make_example(stimulus, span, point);
    });
  }

  /// Those of one side of all the set's pairs.
  TaskId spectra(const SoundSet& set, size_t side) {
    return planner.add(
        {.name = fmt::format("masking/{}/spectrum{}", set.name, side + 1),
         .kind = "masking-spectrum",
         // Trials keep both sides in one file.
         .settings = settings.key_for("spectrum").add("side", set.tasks[0] == set.tasks[1] ? side : 0),
         .inputs = {{"story", {set.tasks[side]}}},
         .expected_seconds = 0.05,
         .run = [noise = settings.masks.noise, &set, side](TaskContext& context) {
           std::vector<double> all;
           for (const Pair& pair : set.pairs)
             std::ranges::copy(noise_spectrum(noise, pair[side].samples), std::back_inserter(all));
           context.output().array("spectrum", all);
         }});
  }

  /// Completes and adds a task that works on a set of sounds and their noise.
  TaskId add(Task task, size_t index, std::function<void(const OpenStimulus&, TaskContext&)> work) {
    const SoundSet& set = design.sounds.sets[index];
    const MaskSettings& masks = settings.masks;
    const RandomKey noise_key = key.child("noise").child(set.noise);
    task.name = fmt::format("masking/{}/{}", set.name, task.name);
    if (masks.noise == Noise::kRandom) task.settings.add("noise", noise_key.value());
    task.inputs["spectra"] = {spectra(set, 0), spectra(set, 1)};
    task.run = [&set, &masks, noise_key, work = std::move(work)](TaskContext& context) {
      const std::array all = {context.input("spectra", 0).array<double>("spectrum"),
                              context.input("spectra", 1).array<double>("spectrum")};
      const size_t bins = all[0].size() / set.pairs.size();
      const auto open = [&](size_t pair) {
        Pair recordings = set.pairs[pair];
        for (size_t side = 0; side < 2; ++side)
          recordings[side].spectrum.assign(&all[side][pair * bins], &all[side][pair * bins] + bins);
        return Stimulus(std::move(recordings), masks, noise_key);
      };
      work(open, context);
    };
    return planner.add(std::move(task));
  }
};

}  // namespace

MaskTasks plan_masks(engine::Planner& planner, const Design& design, const Settings& settings,
                     RandomKey key) {
  MaskPlanner masks{planner, design, settings, key};
  MaskTasks tasks = masks.overlaps("");
  planner.publish(kGroup, tasks.overlap);
  planner.publish(kGroup, masks.example());
  const Sounds& sounds = design.sounds;
  for (size_t set = 0; set < sounds.sets.size(); ++set) {
    masks.publish_for_words("levels", set, [&sounds](Words words, TaskContext& context) {
      context.results() = measure_levels(sounds, words);
    });
    tasks.predictors.push_back(
        masks.publish_for_words("predictors", set, [&sounds, &settings](Words words, TaskContext& context) {
          const auto progress = [&](double fraction) { context.progress(fraction); };
          context.results().array("predictor_value",
                                  measure_predictors(sounds, words, settings.masks, progress),
                                  {{"predictor", kPredictors.size()}, {"word", words.size()}});
        }));
  }
  return tasks;
}

MaskTasks plan_pool(engine::Planner& planner, const Design& pool, const Settings& settings, RandomKey key) {
  return MaskPlanner{planner, pool, settings, key}.overlaps("power/");
}

std::vector<double> read_planted(const TaskContext& context, size_t measure) {
  std::vector<double> overlaps;
  for (size_t input = 0; input < context.input_count("planted"); ++input) {
    const Overlaps block{context.input("planted", input).array<double>("overlap")};
    std::ranges::copy(block.of(measure), std::back_inserter(overlaps));
  }
  return overlaps;
}

std::vector<double> read_predictors(const TaskContext& context) {
  std::vector<std::vector<double>> sets;
  for (size_t input = 0; input < context.input_count("predictors"); ++input)
    sets.push_back(
        context.input("predictors", input).array<double>(engine::kResultsGroup + "/predictor_value"));
  std::vector<double> values;
  for (size_t predictor = 0; predictor < kPredictors.size(); ++predictor) {
    for (const std::vector<double>& set : sets) {
      const size_t words = set.size() / kPredictors.size();
      std::copy_n(&set[predictor * words], words, std::back_inserter(values));
    }
  }
  return values;
}

Overlaps read_overlaps(const TaskContext& context) {
  const store::Reader file = context.input("overlap");
  const std::string path = engine::kResultsGroup + "/overlap";
  return {file.array<double>(path), file.shape(path).back()};
}

}  // namespace cocktail::masking
