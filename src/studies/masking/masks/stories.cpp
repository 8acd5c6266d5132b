#include "studies/masking/masks/stories.hpp"

#include "audio/synthesis.hpp"
#include "core/errors.hpp"
#include "core/thread_pool.hpp"
#include "dsp/shaped_noise.hpp"
#include "speech/mending.hpp"
#include "speech/repeats.hpp"
#include "story/pause_check.hpp"
#include "words/script.hpp"
#include "words/text.hpp"

namespace cocktail::masking {
namespace {

/// Two stories may share an announcement or a phrase, but no more of the shorter one's speech than this.
constexpr double kMostShared = 1.0 / 3;

audio::Sound speak_story(const story::Source& story, store::Writer& file) {
  const std::string text = words::read_text(story.words);
  audio::check_length(text, story.name());
  const words::Script script = words::make_script(text, story.name());
  audio::Speech speech = audio::speak(story.voice, script.plain, story.name());
  std::vector<std::string> labels;
  std::vector<double> times_s;
  for (const audio::SpokenWord& word : speech.words) {
    labels.push_back(script.as_written(word.text));
    times_s.insert(times_s.end(), {word.start_s, word.end_s});
  }
  file.array("words", labels);
  file.array("times_s", times_s);
  return std::move(speech.sound);
}

words::Transcript spoken_transcript(const story::Source& story, const store::Reader& file) {
  const auto times_s = file.array<double>("times_s");
  std::vector<words::Interval> labels;
  for (const std::string& label : file.array<std::string>("words")) {
    labels.push_back({label, times_s[2 * labels.size()], times_s[2 * labels.size() + 1]});
  }
  return words::make_transcript(std::move(labels), story.name());
}

void write_sound(const story::Source& story, store::Writer& file) {
  const audio::Sound sound = !story.spoken() ? speech::read_speech(story.audio, kRateHz)
                                             : audio::resample(speak_story(story, file), kRateHz);
  const double energy = energy_of(sound.samples);
  if (energy == 0) throw UserError(story.name(), "is silent; give a story that can be heard");
  file.array("samples", sound.samples);
  file.attribute("/", "energy", energy);
}

Recording open_recording(const store::Reader& sound) {
  const std::shared_ptr<const float> mapping = sound.map("samples");
  return {.samples = {mapping.get(), sound.shape("samples")[0]},
          .energy = sound.attribute<double>("/", "energy"),
          .owner = mapping};
}

/// Writes the attribute `shared`: how much of the shorter story's speech the other has too.
void compare_stories(const std::array<Recording, 2>& recordings, engine::TaskContext& task) {
  std::array<speech::Signature, 2> signatures;
  ThreadPool().run(2, task.threads(), [&](size_t story, int) {
    signatures[story] = speech::signature_of(recordings[story].samples, kRateHz);
  });
  const auto seconds_of = [](const speech::Signature& story) { return speech::active_seconds(story); };
  std::ranges::sort(signatures, {}, seconds_of);
  const speech::Repeats shared = speech::find_shared({&signatures[0], 1}, {&signatures[1], 1})[0];
  task.output().attribute(
      "/", "shared",
      shared.empty() ? 0 : speech::active_seconds(signatures[0], shared) / seconds_of(signatures[0]));
}

void refuse_same_story(engine::Planner& planner, const StimulusSettings& stimulus, const Stories& stories) {
  double shared = 1;
  if (stories.sounds[0] != stories.sounds[1]) {
    const engine::TaskId comparison =
        planner.prepare({.name = fmt::format("masking/{}/comparison", stimulus.name),
                         .kind = "masking-story-comparison",
                         .inputs = {{"stories", {stories.sounds[0], stories.sounds[1]}}},
                         .run = std::bind_front(compare_stories, stories.recordings)});
    shared = planner.read(comparison).attribute<double>("/", "shared");
  }
  if (shared <= kMostShared) return;
  throw UserError(
      stimulus.stories[1].name(),
      fmt::format(
          "is the same as the first story of '{}' for {:.0f}% of the speech; give two different stories",
          stimulus.name, 100 * shared));
}

/// The levels are a task of their own, so that a resumed run need not go through the sound again.
void check_times(engine::Planner& planner, const StimulusSettings& stimulus, const Stories& stories,
                 size_t index) {
  const engine::TaskId levels =
      planner.prepare({.name = fmt::format("masking/{}/envelope{}", stimulus.name, index + 1),
                       .kind = "masking-story-envelope",
                       .inputs = {{"story", {stories.sounds[index]}}},
                       .run = [samples = stories.recordings[index].samples](engine::TaskContext& task) {
                         task.output().array("levels_db", story::levels_of(samples, kRateHz));
                       }});
  if (planner.follows()) return;
  story::check_pauses(stories.transcripts[index], planner.read(levels).array<float>("levels_db"),
                      stimulus.stories[index].name());
}

}  // namespace

Stories prepare_stories(engine::Planner& planner, const StimulusSettings& stimulus, const Grid& grid) {
  Stories stories;
  for (size_t index = 0; index < 2; ++index) {
    const story::Source& story = stimulus.stories[index];
    const std::string& words_hash = planner.input(story.words);
    const bool recorded = !story.spoken();
    words::Transcript& transcript = stories.transcripts[index];
    if (recorded)
      transcript = words::parse_transcript(words::read_text(story.words), story.words, story.tier);

    Fingerprint key;
    key.add("voice", story.voice).add("file", recorded ? planner.input(story.audio) : words_hash);
    // Every task that hears the story depends on this one, and so on the choice of levels.
    if (stimulus.recorded_levels) key.add("levels", "recorded");
    stories.sounds[index] = planner.prepare(
        {.name = fmt::format("masking/{}/story{}", stimulus.name, index + 1),
         .kind = "masking-story",
         .revision = 4,
         .settings = key,
         .run = [&story](engine::TaskContext& context) { write_sound(story, context.output()); }});
    const store::Reader file = planner.read(stories.sounds[index]);
    if (!recorded) transcript = spoken_transcript(story, file);

    stories.recordings[index] = open_recording(file);
    const double seconds = static_cast<double>(stories.recordings[index].samples.size()) / kRateHz;
    words::fit_within(transcript, seconds, story.name());
    const double shortest = std::max(grid.window_ms.back() / 1000, 2.0 * dsp::kShapingTaps / kRateHz);
    if (seconds < shortest) {
      throw UserError(story.name(),
                      fmt::format("lasts {:.3f} s; the analysis needs {} s or more", seconds, shortest));
    }
  }
  if (stimulus.recorded_levels) {
    // A story's gain follows from its energy, so with the mean energy both get one gain.
    auto& [first, second] = stories.recordings;
    first.energy = second.energy = (first.energy + second.energy) / 2;
  }
  refuse_same_story(planner, stimulus, stories);
  for (size_t index = 0; index < 2; ++index) {
    if (!stimulus.stories[index].spoken()) check_times(planner, stimulus, stories, index);
  }
  return stories;
}

}  // namespace cocktail::masking
