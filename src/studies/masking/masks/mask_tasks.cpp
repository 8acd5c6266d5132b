#include "studies/masking/masks/mask_tasks.hpp"

#include <fmt/ranges.h>

#include "studies/masking/answers/simulation.hpp"
#include "studies/masking/masks/overlap.hpp"
#include "studies/masking/masks/word_details.hpp"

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

/// Occurrences in one stimulus that are filtered in one task.
struct Block {
  size_t stimulus;
  std::vector<Span> spans;
  /// The word that each is of.
  std::vector<size_t> words;
};

std::vector<Block> divide_occurrences(Words words, const Grid& grid) {
  const size_t most =
      std::min(kOccurrencesPerTask, kValuesPerTask / (grid.window_ms.size() * grid.lc_db.size()));
  std::vector<Block> blocks;
  for (size_t index = 0; index < words.size(); ++index) {
    for (const words::Interval& occurrence : words[index].occurrences) {
      if (blocks.empty() || blocks.back().stimulus != words[index].stimulus ||
          blocks.back().spans.size() == most) {
        blocks.push_back({words[index].stimulus});
      }
      blocks.back().spans.push_back(span_of(occurrence));
      blocks.back().words.push_back(index);
    }
  }
  return blocks;
}

/// Averages the slices, which are ordered by number of channels and then by block.
void merge_slices(TaskContext& context, const std::vector<Block>& blocks, Words words, const Grid& grid) {
  const size_t slice_cells = grid.size() / grid.channels.size();
  std::vector<double> sums(2 * grid.size() * words.size());
  for (size_t input = 0; input < context.input_count("slices"); ++input) {
    const auto slice = context.input("slices", input).array<double>("overlap");
    const double* value = slice.data();
    for (size_t measure = 0; measure < 2; ++measure) {
      const size_t first_row = measure * grid.size() + input / blocks.size() * slice_cells;
      for (size_t row = first_row; row < first_row + slice_cells; ++row) {
        for (const size_t word : blocks[input % blocks.size()].words)
          sums[row * words.size() + word] += *value++;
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

struct MaskPlanner {
  engine::Planner& planner;
  const Design& design;
  const Settings& settings;
  RandomKey key;
  std::vector<Block> blocks = divide_occurrences(design.words, settings.grid);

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
                                .add("lc_db", lc_db)
                                .add("spans", block.spans),
                .expected_seconds = 1e-5 * static_cast<double>(block.spans.size() * (channels + 32))};
      ids.push_back(
          add(task, block.stimulus, [=, spans = block.spans](Stimulus& stimulus, TaskContext& context) {
            const auto progress = [&](double fraction) { context.progress(fraction); };
            context.output().array("overlap",
                                   measure_overlaps(stimulus, spans, channels, window_ms, lc_db, progress));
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
    for (const Block& block : blocks) task.settings.add("words", block.words);
    task.run = [blocks = blocks, words = Words(design.words), &grid](TaskContext& context) {
      merge_slices(context, blocks, words, grid);
    };
    return planner.add(std::move(task));
  }

  /// They are those of the stories alone, so the noise is left out.
  void publish_levels(size_t index) {
    const Words words = std::ranges::equal_range(design.words, index, {}, &words::ListedWord::stimulus);
    const Stories& stories = design.stimuli[index];
    Task task{.name = fmt::format("masking/{}/levels", settings.stimuli[index].name),
              .kind = "masking-levels",
              .inputs = {{"stories", {stories.sounds[0], stories.sounds[1]}}},
              .expected_seconds = 0.01,
              .run = [&stories, words, key = key](TaskContext& context) {
                context.results() =
                    measure_levels({stories.recordings, {.noise = Noise::kExpected}, key}, words);
              }};
    for (const words::ListedWord& word : words) {
      task.settings.add("story", word.story);
      for (const words::Interval& occurrence : word.occurrences)
        task.settings.add("span", span_of(occurrence));
    }
    planner.publish(kGroup, planner.add(task), {.offsets = {{"word", words.data() - design.words.data()}}});
  }

  TaskId example() {
    const words::ListedWord& word = design.words[design.example];
    const Span span = span_of(word.occurrences[0]);
    const Point point = settings.grid.point(settings.start);
    const Task task{.name = "example",
                    .kind = "masking-example",
                    .settings = settings.key_for("example")
                                    .add("span", span)
                                    .add("point", std::tuple(point.channels, point.window_ms, point.lc_db)),
                    .expected_seconds = 0.01};
    return add(task, word.stimulus, [=](Stimulus& stimulus, TaskContext& context) {
      context.results() = make_example(stimulus, span, point);
    });
  }

  TaskId spectrum(size_t stimulus, size_t story) {
    const Noise noise = settings.masks.noise;
    const std::span samples = design.stimuli[stimulus].recordings[story].samples;
    return planner.add(
        {.name = fmt::format("masking/{}/spectrum{}", settings.stimuli[stimulus].name, story + 1),
         .kind = "masking-spectrum",
         .settings = settings.key_for("spectrum"),
         .inputs = {{"story", {design.stimuli[stimulus].sounds[story]}}},
         .expected_seconds = 0.05,
         .run = [noise, samples](TaskContext& context) {
           context.output().array("spectrum", noise_spectrum(noise, samples));
         }});
  }

  /// Completes and adds a task that works on a stimulus.
  TaskId add(Task task, size_t index, std::function<void(Stimulus&, TaskContext&)> work) {
    const std::string& name = settings.stimuli[index].name;
    const MaskSettings& masks = settings.masks;
    const RandomKey noise_key = key.child("noise").child(name);
    task.name = fmt::format("masking/{}/{}", name, task.name);
    if (masks.noise == Noise::kRandom) task.settings.add("noise", noise_key.value());
    const Stories& stories = design.stimuli[index];
    task.inputs["spectra"] = {spectrum(index, 0), spectrum(index, 1)};
    task.run = [&stories, &masks, noise_key, work = std::move(work)](TaskContext& context) {
      std::array recordings = stories.recordings;
      for (size_t story = 0; story < 2; ++story)
        recordings[story].spectrum = context.input("spectra", story).array<double>("spectrum");
      Stimulus stimulus(std::move(recordings), masks, noise_key);
      work(stimulus, context);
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
  for (size_t stimulus = 0; stimulus < design.stimuli.size(); ++stimulus) masks.publish_levels(stimulus);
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

Overlaps read_overlaps(const TaskContext& context) {
  const store::Reader file = context.input("overlap");
  const std::string path = engine::kResultsGroup + "/overlap";
  return {file.array<double>(path), file.shape(path).back()};
}

}  // namespace cocktail::masking
