#include "studies/masking/stories.hpp"

#include "audio/synthesis.hpp"
#include "core/errors.hpp"
#include "dsp/shaped_noise.hpp"
#include "story/pause_check.hpp"
#include "words/script.hpp"
#include "words/text.hpp"

namespace cocktail::masking {
namespace {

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
  const audio::Sound sound = !story.spoken() ? audio::read_sound(story.audio, kRateHz)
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

    stories.sounds[index] = planner.prepare(
        {.name = fmt::format("masking/{}/story{}", stimulus.name, index + 1),
         .kind = "masking-story",
         .revision = 3,
         .settings = Fingerprint()
                         .add("voice", story.voice)
                         .add("file", recorded ? planner.input(story.audio) : words_hash),
         .run = [&story](engine::TaskContext& context) { write_sound(story, context.output()); }});
    const store::Reader file = planner.read(stories.sounds[index]);
    if (!recorded) transcript = spoken_transcript(story, file);

    stories.recordings[index] = open_recording(file);
    const double seconds = static_cast<double>(stories.recordings[index].samples.size()) / kRateHz;
    words::fit_within(transcript, seconds, story.name());
    if (recorded && !planner.follows())
      story::check_pauses(transcript, stories.recordings[index].samples, kRateHz, story.name());
    const double shortest = std::max(grid.window_ms.back() / 1000, 2.0 * dsp::kShapingTaps / kRateHz);
    if (seconds < shortest) {
      throw UserError(story.name(),
                      fmt::format("lasts {:.3f} s; the analysis needs {} s or more", seconds, shortest));
    }
  }
  if (stories.sounds[0] == stories.sounds[1]) {
    throw UserError(
        stimulus.stories[1].name(),
        fmt::format("is the same as the first story of '{}'; give two different stories", stimulus.name));
  }
  return stories;
}

}  // namespace cocktail::masking
