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

class MaskPlanner {
 public:
  MaskPlanner(engine::Planner& planner, const Design& design, const Settings& settings, RandomKey key)
      : planner_(planner),
        design_(design),
        settings_(settings),
        key_(key),
        blocks_(divide_occurrences(design.words, settings.grid)) {}

  /// One for each block.
  std::vector<TaskId> slices(int64_t channels, const std::vector<double>& window_ms,
                             const std::vector<double>& lc_db, std::string_view label) {
    std::vector<TaskId> ids;
    ids.reserve(blocks_.size());
    for (const Block& block : blocks_) {
      Task task{.name = fmt::format("{}{}/block{}", label, channels, ids.size()),
                .kind = "masking-slice",
                .settings = settings_.key_for("slice")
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

  std::vector<TaskId> planted(const std::string& prefix = "") {
    return slices(kPlantedPoint.channels, {kPlantedPoint.window_ms}, {kPlantedPoint.lc_db},
                  prefix + "planted");
  }

  TaskId overlap(const std::string& prefix = "") {
    Task task{.name = "masking/" + prefix + "overlap", .kind = "masking-overlap", .expected_seconds = 0.01};
    const Grid& grid = settings_.grid;
    for (const int64_t channels : grid.channels) {
      std::ranges::copy(slices(channels, grid.window_ms, grid.lc_db, prefix + "channels"),
                        std::back_inserter(task.inputs["slices"]));
    }
    for (const Block& block : blocks_) task.settings.add("words", block.words);
    task.run = [blocks = blocks_, words = Words(design_.words), &grid](TaskContext& context) {
      merge_slices(context, blocks, words, grid);
    };
    return planner_.add(std::move(task));
  }

  /// They are those of the stories alone, so the noise is left out.
  void publish_levels(size_t index) {
    const Words words = std::ranges::equal_range(design_.words, index, {}, &words::ListedWord::stimulus);
    const Stories& stories = design_.stimuli[index];
    Task task{.name = fmt::format("masking/{}/levels", settings_.stimuli[index].name),
              .kind = "masking-levels",
              .inputs = {{"stories", {stories.sounds[0], stories.sounds[1]}}},
              .expected_seconds = 0.01,
              .run = [&stories, words, key = key_](TaskContext& context) {
                context.results() =
                    measure_levels({stories.recordings, {.noise = Noise::kExpected}, key}, words);
              }};
    for (const words::ListedWord& word : words) {
      task.settings.add("story", word.story);
      for (const words::Interval& occurrence : word.occurrences)
        task.settings.add("span", span_of(occurrence));
    }
    planner_.publish(kGroup, planner_.add(task),
                     {.offsets = {{"word", words.data() - design_.words.data()}}});
  }

  TaskId example() {
    const words::ListedWord& word = design_.words[design_.example];
    const Span span = span_of(word.occurrences[0]);
    const Point point = settings_.grid.point(settings_.start);
    const Task task{.name = "example",
                    .kind = "masking-example",
                    .settings = settings_.key_for("example")
                                    .add("span", span)
                                    .add("point", std::tuple(point.channels, point.window_ms, point.lc_db)),
                    .expected_seconds = 0.01};
    return add(task, word.stimulus, [=](Stimulus& stimulus, TaskContext& context) {
      context.results() = make_example(stimulus, span, point);
    });
  }

 private:
  TaskId spectrum(size_t stimulus, size_t story) {
    const Noise noise = settings_.masks.noise;
    const std::span samples = design_.stimuli[stimulus].recordings[story].samples;
    return planner_.add(
        {.name = fmt::format("masking/{}/spectrum{}", settings_.stimuli[stimulus].name, story + 1),
         .kind = "masking-spectrum",
         .settings = settings_.key_for("spectrum"),
         .inputs = {{"story", {design_.stimuli[stimulus].sounds[story]}}},
         .expected_seconds = 0.05,
         .run = [noise, samples](TaskContext& context) {
           context.output().array("spectrum", noise_spectrum(noise, samples));
         }});
  }

  /// Completes and adds a task that works on a stimulus.
  TaskId add(Task task, size_t index, std::function<void(Stimulus&, TaskContext&)> work) {
    const std::string& name = settings_.stimuli[index].name;
    const MaskSettings& masks = settings_.masks;
    const RandomKey noise_key = key_.child("noise").child(name);
    task.name = fmt::format("masking/{}/{}", name, task.name);
    if (masks.noise == Noise::kRandom) task.settings.add("noise", noise_key.value());
    const Stories& stories = design_.stimuli[index];
    task.inputs["spectra"] = {spectrum(index, 0), spectrum(index, 1)};
    task.run = [&stories, &masks, noise_key, work = std::move(work)](TaskContext& context) {
      std::array recordings = stories.recordings;
      for (size_t story = 0; story < 2; ++story)
        recordings[story].spectrum = context.input("spectra", story).array<double>("spectrum");
      Stimulus stimulus(std::move(recordings), masks, noise_key);
      work(stimulus, context);
    };
    return planner_.add(std::move(task));
  }

  engine::Planner& planner_;
  const Design& design_;
  const Settings& settings_;
  RandomKey key_;
  std::vector<Block> blocks_;
};

}  // namespace

MaskTasks plan_masks(engine::Planner& planner, const Design& design, const Settings& settings,
                     RandomKey key) {
  MaskPlanner masks(planner, design, settings, key);
  const MaskTasks tasks{masks.overlap(), settings.simulation ? masks.planted() : std::vector<TaskId>()};
  planner.publish(kGroup, tasks.overlap);
  planner.publish(kGroup, masks.example());
  for (size_t stimulus = 0; stimulus < design.stimuli.size(); ++stimulus) masks.publish_levels(stimulus);
  return tasks;
}

MaskTasks plan_pool(engine::Planner& planner, const Design& pool, const Settings& settings, RandomKey key) {
  MaskPlanner masks(planner, pool, settings, key);
  return {masks.overlap("power/"), masks.planted("power/")};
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
