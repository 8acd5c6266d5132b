#include "experiment/mixture.hpp"

#include <algorithm>
#include <cmath>

#include "experiment/background.hpp"

namespace cocktail::experiment {
namespace {

/// Before the first word and after the last.
constexpr int kMarginSteps = 15;
constexpr double kFadeSeconds = 0.01;

/// Puts samples [begin, end) into `target`, `shift` later. An edge that cuts the sound is faded into what
/// is there, or it would click.
void paste(const audio::Sound& sound, int64_t begin, int64_t end, int64_t shift, std::array<bool, 2> cut,
           std::vector<float>& target) {
  begin = std::max<int64_t>({begin, -shift, 0});
  end = std::min({end, std::ssize(sound.samples), std::ssize(target) - shift});
  const double fade = kFadeSeconds * sound.rate_hz;
  for (int64_t i = begin; i < end; ++i) {
    const double gain = std::min({1.0, cut[0] ? (i - begin + 1) / fade : 1, cut[1] ? (end - i) / fade : 1});
    float& sample = target[i + shift];
    sample = static_cast<float>(gain * sound.samples[i] + std::sqrt(1 - gain * gain) * sample);
  }
}

/// Silence is added or removed in the middle of each pause, so the ends of words are safe. A noisy
/// recording's background goes on through it.
void move_sound(Story& story, const std::vector<int>& shifts, double seconds) {
  const int rate_hz = story.sound.rate_hz;
  const int64_t step = rate_hz / kStepsPerSecond;
  const auto middle = [&](size_t next) {
    return std::llrint((story.sentences[next - 1].back().end_s + story.sentences[next][0].start_s) / 2 *
                       rate_hz);
  };
  const auto removed = [&](size_t next) { return std::max(0, shifts[next - 1] - shifts[next]) * step; };
  const size_t length = std::llrint(seconds * rate_hz);
  std::vector<float> moved = background_of(story, length);
  moved.resize(length);
  for (size_t i = 0; i < shifts.size(); ++i) {
    const bool first = i == 0;
    const bool last = i + 1 == shifts.size();
    paste(story.sound, first ? 0 : middle(i) + (removed(i) + 1) / 2,
          last ? std::ssize(story.sound.samples) : middle(i + 1) - removed(i + 1) / 2, shifts[i] * step,
          {first || shifts[i] != shifts[i - 1], last || shifts[i] != shifts[i + 1]}, moved);
  }
  story.sound.samples = std::move(moved);
}

void move_times(Story& story, const std::vector<int>& shifts) {
  auto word = story.transcript.words.begin();
  for (size_t i = 0; i < shifts.size(); ++i) {
    const auto move = [shift_s = 1.0 * shifts[i] / kStepsPerSecond](auto& timed) {
      timed.start_s += shift_s;
      timed.end_s += shift_s;
    };
    const double end_s = story.sentences[i].back().end_s;
    for (; word != story.transcript.words.end() && word->start_s < end_s; ++word) move(*word);
    std::ranges::for_each(story.sentences[i], move);
  }
}

void line_up(std::array<Story, 2>& stories, const PauseSettings& settings) {
  auto shifts = align_pauses(stories[0].sentences, stories[1].sentences, settings);
  double end_steps = 0;
  for (size_t index = 0; index < 2; ++index) {
    for (int& shift : shifts[index]) shift += kMarginSteps;
    end_steps = std::max(
        end_steps, stories[index].sentences.back().back().end_s * kStepsPerSecond + shifts[index].back());
  }
  for (size_t index = 0; index < 2; ++index) {
    move_sound(stories[index], shifts[index], (std::ceil(end_steps) + kMarginSteps) / kStepsPerSecond);
    move_times(stories[index], shifts[index]);
  }
}

void set_power(audio::Sound& sound, double mean_square) {
  const double energy = energy_of(sound, {0, sound.seconds()});
  scale(sound, std::sqrt(mean_square * static_cast<double>(sound.samples.size()) / energy));
}

}  // namespace

audio::Sound Mixture::sum() const {
  audio::Sound sound = stories[0].sound;
  std::ranges::transform(sound.samples, stories[1].sound.samples, sound.samples.begin(), std::plus());
  return sound;
}

Mixture mix(std::array<Story, 2> stories, const PauseSettings& settings, double tmr_db) {
  const Coincidence before = coincidence(stories[0].sentences, stories[1].sentences);
  if (settings.align) line_up(stories, settings);
  const Coincidence after = coincidence(stories[0].sentences, stories[1].sentences);
  const size_t length = std::max(stories[0].sound.samples.size(), stories[1].sound.samples.size());
  for (Story& story : stories) story.sound.samples.resize(length);
  const double ratio = std::pow(10, tmr_db / 10);
  set_power(stories[0].sound, kMixturePower * ratio / (1 + ratio));
  set_power(stories[1].sound, kMixturePower / (1 + ratio));
  return {std::move(stories), before, after};
}

void match_mixtures(audio::Sound& sound) { set_power(sound, kMixturePower); }

float peak_of(const audio::Sound& sound) {
  float peak = 0;
  for (const float sample : sound.samples) peak = std::max(peak, std::abs(sample));
  return peak;
}

void scale(audio::Sound& sound, double gain) {
  for (float& sample : sound.samples) sample = static_cast<float>(sample * gain);
}

}  // namespace cocktail::experiment
