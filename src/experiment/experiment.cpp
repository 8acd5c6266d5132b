#include "experiment/experiment.hpp"

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"
#include "experiment/calibration.hpp"

namespace cocktail::experiment {
namespace {

/// 1 dB under full scale, which leaves room for a browser's resampling.
constexpr double kPeak = 0.89;
constexpr double kLongTailSeconds = 1;
/// 6 dB under the mixtures, since white noise sounds louder than speech of the same power.
constexpr double kHeadphoneCheckPower = kMixturePower / 4;
/// The page holds every mixture, and browsers refuse strings of much over 500 MB.
constexpr size_t kMaxPageSamples = 60'000'000;

const std::string kVolumeText = "Set the volume so that this voice is clear and comfortable.";
const std::array<std::string, 2> kPracticeTexts = {
    "The yellow umbrella stood behind the piano all through Monday.",
    "A tired monkey borrowed my pencil and hid it in the teapot."};
const std::vector<std::string> kPracticeWords = {"blanket", "friday", "monkey", "pencil",
                                                 "piano",   "purple", "tiger",  "umbrella"};

void warn_if_not_lined_up(const Stimulus& stimulus) {
  const Coincidence& after = stimulus.mixture.after;
  if (after.shared_breaks > 0 && 2 * after.shared_breaks >= after.breaks) return;
  log::warning(fmt::format(
      "the pauses of '{}' could not be lined up: {} of {} sentence breaks coincide, and one story is heard "
      "alone for {:.1f} s; use stories with sentences of similar lengths, lower pauses.min_s or raise "
      "pauses.max_s",
      stimulus.name, after.shared_breaks, after.breaks, after.alone_s));
}

Stimulus mix_stimulus(const StimulusSettings& stimulus, std::array<Story, 2> stories,
                      const PauseSettings& pauses) {
  const auto& [first, second] = stimulus.stories;
  if (stories[0].sound.samples == stories[1].sound.samples) {
    throw UserError(
        second.name(),
        fmt::format("is the same as the first story of '{}'; give two different stories", stimulus.name));
  }
  if (first.voice != second.voice) {
    log::warning(
        fmt::format("the stories of '{}' have different voices, which makes them easier to tell apart "
                    "than in the paper",
                    stimulus.name));
  }
  Stimulus mixed{stimulus.name, mix(std::move(stories), pauses, stimulus.tmr_db)};
  if (pauses.align) warn_if_not_lined_up(mixed);
  if (const double tail_s = mixed.mixture.after.tail_s; tail_s > kLongTailSeconds) {
    const auto end_s = [&](size_t story) {
      return mixed.mixture.stories[story].sentences.back().back().end_s;
    };
    log::warning(
        fmt::format("{} goes on alone for the last {:.1f} s of '{}'; shorten it, or lengthen the other story",
                    (end_s(0) > end_s(1) ? first : second).name(), tail_s, stimulus.name));
  }
  return mixed;
}

void add_introduction(Experiment& experiment) {
  const Settings& settings = experiment.settings;
  const story::Source& first = settings.stimuli[0].stories[0];
  const auto speak = [&](const std::string& text) {
    return speak_phrase(first.spoken() ? first.voice : "rms", text, settings.rate_hz);
  };
  experiment.practice = {
      "practice", mix({speak(kPracticeTexts[0]), speak(kPracticeTexts[1])}, {}), {kPracticeWords}};
  const RandomKey key(settings.seed);
  if (settings.calibration_noise) {
    std::vector<audio::Sound> mixtures(experiment.stimuli.size());
    std::ranges::transform(experiment.stimuli, mixtures.begin(),
                           [](const Stimulus& stimulus) { return stimulus.mixture.sum(); });
    experiment.volume_check = calibration_noise(mixtures, key.child("calibration"));
  } else {
    experiment.volume_check = speak(kVolumeText).sound;
    match_mixtures(experiment.volume_check);
  }
  if (settings.headphone_check) {
    experiment.headphone_check =
        make_headphone_check(settings.rate_hz, kHeadphoneCheckPower, key.child("headphones"));
  }
}

void add_checklists(Experiment& experiment) {
  const Settings& settings = experiment.settings;
  for (size_t index = 0; index < settings.stimuli.size(); ++index) {
    Stimulus& stimulus = experiment.stimuli[index];
    words::Families elsewhere;
    const auto meet = [&](const Stimulus& other) {
      for (const auto& [word, occurrences] : words::concordance(other.transcripts())) elsewhere.add(word);
      for (const std::string& word : other.checklist.words) elsewhere.add(word);
    };
    meet(experiment.practice);
    for (const Stimulus& other : experiment.stimuli) {
      if (&other != &stimulus) meet(other);
    }
    stimulus.checklist =
        make_checklist(settings.stimuli[index], stimulus.transcripts(), elsewhere, settings.checklist,
                       RandomKey(settings.seed).child("checklist").child(stimulus.name));
  }
}

void apply_common_gain(Experiment& experiment) {
  std::vector<audio::Sound*> sounds = {&experiment.volume_check};
  float peak = 0;
  const auto add = [&](Mixture& mixture) {
    peak = std::max(peak, peak_of(mixture.sum()));
    for (Story& story : mixture.stories) sounds.push_back(&story.sound);
  };
  add(experiment.practice.mixture);
  for (Stimulus& stimulus : experiment.stimuli) add(stimulus.mixture);
  const auto add_ears = [&](HeadphoneTrial& trial) {
    for (audio::Sound& ear : trial.ears) sounds.push_back(&ear);
  };
  add_ears(experiment.headphone_check.example);
  std::ranges::for_each(experiment.headphone_check.trials, add_ears);
  for (const audio::Sound* sound : sounds) peak = std::max(peak, peak_of(*sound));
  for (audio::Sound* sound : sounds) scale(*sound, kPeak / peak);
}

std::string identify(const Experiment& experiment) {
  const Settings& settings = experiment.settings;
  Fingerprint all;
  all.add("settings", std::tie(settings.seed, settings.title, settings.rate_hz, settings.listening,
                               settings.protocols, settings.instructions));
  // An option counts only where it is used, so that a new option changes no experiment's id.
  if (settings.follow != Follow::kChosen) all.add("follow", static_cast<int>(settings.follow));
  if (!settings.consent.empty()) all.add("consent", settings.consent);
  if (!settings.debrief.empty()) all.add("debrief", settings.debrief);
  if (settings.calibration_noise) all.add("calibration", "noise");
  if (const auto& check = settings.headphone_check)
    all.add("headphones", std::tie(check->pass_mark, check->attempts, check->required));
  for (const Stimulus& stimulus : experiment.stimuli) {
    all.add("stimulus", std::tie(stimulus.name, stimulus.checklist.words, stimulus.checklist.topics));
    for (const Story& story : stimulus.mixture.stories) {
      all.add("sound", hash_values(std::span(story.sound.samples)));
      for (const words::Interval& word : story.transcript.words)
        all.add("word", std::tie(word.text, word.start_s, word.end_s));
    }
  }
  return "x" + all.hash().substr(0, 12);  // The letter stops spreadsheets from taking it for a number.
}

}  // namespace

Experiment build_experiment(Settings settings) {
  Experiment experiment{.schedule = make_schedule(settings)};
  size_t samples = 0;
  for (const StimulusSettings& stimulus : settings.stimuli) {
    std::array stories = {load_story(stimulus.stories[0], settings),
                          load_story(stimulus.stories[1], settings)};
    experiment.stimuli.push_back(mix_stimulus(stimulus, std::move(stories), settings.pauses));
    samples += experiment.stimuli.back().mixture.stories[0].sound.samples.size();
    if (samples > kMaxPageSamples) {
      throw UserError("stimuli",
                      fmt::format("one page holds {} s of mixtures at {} Hz; use fewer or shorter stories",
                                  kMaxPageSamples / settings.rate_hz, settings.rate_hz));
    }
  }
  experiment.settings = std::move(settings);
  add_introduction(experiment);
  add_checklists(experiment);
  apply_common_gain(experiment);
  experiment.id = identify(experiment);
  if (experiment.stimuli.size() < experiment.settings.listening.size()) {
    log::warning(
        "with one pair of stories, directed listeners have heard it before, so the task is confounded with "
        "practice; add a second pair");
  }
  return experiment;
}

void describe(const Experiment& experiment, std::ostream& out) {
  for (const auto& [name, mixture, checklist] : experiment.stimuli) {
    fmt::print(out, "{}: {:.1f} s, {} listed words; topics: {}\n", name, mixture.stories[0].sound.seconds(),
               checklist.words.size(), fmt::join(checklist.topics, " | "));
    for (const auto& [when, pauses] :
         {std::pair("before:", mixture.before), std::pair("after:", mixture.after)}) {
      fmt::print(out,
                 "  {:<7} {:.0f}% of pause time and {} of {} sentence breaks coincide; {:.1f} s of one story "
                 "alone\n",
                 when, 100 * pauses.shared, pauses.shared_breaks, pauses.breaks, pauses.alone_s);
    }
  }
  fmt::print(out, "The schedule is balanced at every multiple of {} listeners.\n",
             experiment.schedule.size());
}

}  // namespace cocktail::experiment
