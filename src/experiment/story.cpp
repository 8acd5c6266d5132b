#include "experiment/story.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "audio/synthesis.hpp"
#include "core/errors.hpp"
#include "core/log.hpp"
#include "speech/mending.hpp"
#include "story/pause_check.hpp"
#include "words/script.hpp"
#include "words/text.hpp"

namespace cocktail::experiment {
namespace {

constexpr double kLongestSeconds = 600;
/// Far more than can be spoken in that time.
constexpr size_t kLongestTextBytes = 30'000;

/// A pause holds speech if a window of it, clear of the words on either side, is within 12 dB of their mean.
constexpr double kWindowSeconds = 0.1;
constexpr double kLoudPower = 0.063;

/// Overlapping or touching stretches merge.
void extend(std::vector<Sentence>& sentences, Stretch stretch, bool opens_sentence) {
  if (sentences.empty() || opens_sentence) {
    sentences.push_back({stretch});
  } else if (Stretch& last = sentences.back().back(); stretch.start_s <= last.end_s + 1e-6) {
    last.end_s = std::max(last.end_s, stretch.end_s);
  } else {
    sentences.back().push_back(stretch);
  }
}

/// The words, and the loud windows between them, in order.
std::vector<Stretch> find_speech(const Story& story) {
  double energy = 0;
  double seconds = 0;
  for (const words::Interval& word : story.transcript.words) {
    energy += energy_of(story.sound, {word.start_s, word.end_s});
    seconds += word.end_s - word.start_s;
  }
  std::vector<Stretch> speech;
  double untimed_s = 0;
  const auto search = [&](double from_s, double to_s) {
    for (int window = 1; from_s + (window + 2) * kWindowSeconds <= to_s; ++window) {
      const double start_s = from_s + window * kWindowSeconds;
      const Stretch stretch{start_s, start_s + kWindowSeconds};
      if (energy_of(story.sound, stretch) / kWindowSeconds <= kLoudPower * energy / seconds) continue;
      speech.push_back(stretch);
      untimed_s += kWindowSeconds;
    }
  };
  double end_s = 0;
  for (const words::Interval& word : story.transcript.words) {
    search(end_s, word.start_s);
    speech.push_back({word.start_s, word.end_s});
    end_s = std::max(end_s, word.end_s);
  }
  search(end_s, story.sound.seconds());
  if (untimed_s > 0.5) {
    log::warning(
        fmt::format("{}: {:.1f} s of loud sound lies outside all words; it is kept, but the checklist can be "
                    "checked only against words that are timed",
                    story.transcript.source, untimed_s));
  }
  return speech;
}

/// Praat's tiers cannot hold overlapping words. A slight overlap is an aligner's rounding.
void check_sequence(const Story& story) {
  const std::vector<words::Interval>& words = story.transcript.words;
  for (size_t i = 0; i < words.size(); ++i) {
    const double next_s = i + 1 < words.size() ? words[i + 1].start_s : story.sound.seconds();
    if (std::min(words[i].end_s, next_s) - words[i].start_s >= std::max(1e-4, words[i].end_s - next_s))
      continue;
    throw UserError(
        words::place(story.transcript.source, words[i].line),
        fmt::format("'{}' at {} s has almost no time of its own; give one talker's words, one after "
                    "another",
                    words[i].text, words[i].start_s));
  }
}

void check_sound(const audio::Sound& sound, const std::string& name) {
  if (energy_of(sound, {0, sound.seconds()}) == 0)
    throw UserError(name, "is silent; give a story that can be heard");
  if (sound.seconds() > kLongestSeconds) {
    throw UserError(name, fmt::format("lasts {:.0f} s; the limit is {} s", sound.seconds(), kLongestSeconds));
  }
}

words::Script read_script(const story::Source& source) {
  const std::string text = words::read_text(source.words);
  if (text.size() > kLongestTextBytes) {
    throw UserError(source.name(),
                    fmt::format("has {} bytes of text; a story may last {} s", text.size(), kLongestSeconds));
  }
  if (words::normalise(text).empty()) throw UserError(source.name(), "holds no words; write the story in it");
  return words::make_script(text, source.name());
}

Story spoken_story(const audio::Speech& speech, const words::Script& script, const std::string& source,
                   int rate_hz) {
  Story story{.sound = audio::resample(speech.sound, rate_hz)};
  check_sound(story.sound, source);
  std::vector<words::Interval> labels;
  for (const auto& [label, start_s, end_s, opens_sentence] : speech.said) {
    labels.push_back({script.as_written(label), start_s, end_s});
    extend(story.sentences, {start_s, end_s}, opens_sentence);
  }
  story.transcript = words::make_transcript(std::move(labels), source);
  return story;
}

Story recorded_story(const story::Source& source, int rate_hz, const PauseSettings& pauses) {
  Story story{.transcript =
                  words::parse_transcript(words::read_text(source.words), source.words, source.tier)};
  story.sound = speech::read_speech(source.audio, rate_hz);
  check_sound(story.sound, source.name());
  words::fit_within(story.transcript, story.sound.seconds(), source.name());
  story::check_pauses(story.transcript, story.sound.samples, rate_hz, source.name());
  check_sequence(story);
  double end_s = 0;
  for (const Stretch stretch : find_speech(story)) {
    extend(story.sentences, stretch, stretch.start_s - end_s >= pauses.min_s - 1e-6);
    end_s = std::max(end_s, stretch.end_s);
  }
  return story;
}

}  // namespace

double energy_of(const audio::Sound& sound, Stretch stretch) {
  const auto at = [&](double seconds) {
    return sound.samples.begin() +
           std::min<int64_t>(std::llrint(seconds * sound.rate_hz), std::ssize(sound.samples));
  };
  return std::transform_reduce(at(stretch.start_s), at(stretch.end_s), 0.0, std::plus(),
                               [](double x) { return x * x; });
}

Story speak_phrase(const std::string& voice, const std::string& text, int rate_hz) {
  return spoken_story(audio::speak(voice, text), {}, text, rate_hz);
}

Story load_story(const story::Source& source, const Settings& settings) {
  if (!source.spoken()) return recorded_story(source, settings.rate_hz, settings.pauses);
  const words::Script script = read_script(source);
  return spoken_story(audio::speak(source.voice, script.plain, source.name()), script, source.name(),
                      settings.rate_hz);
}

}  // namespace cocktail::experiment
