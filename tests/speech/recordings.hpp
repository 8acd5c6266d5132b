#pragma once

#include <cmath>
#include <numbers>

#include "audio/synthesis.hpp"
#include "core/random.hpp"

namespace cocktail::test {

inline constexpr int kSpeechRateHz = 11'200;

/// One of four sentences of about 5 s.
inline const audio::Sound& sentence(size_t index) {
  static const std::vector<audio::Sound> all = [] {
    std::vector<audio::Sound> sounds;
    for (const char* text :
         {"The tide rises nearly five metres, so the whole place changes shape twice a day.",
          "Every autumn my aunt would carry baskets of bruised pears down to the cellar.",
          "Nobody in that village had ever seen an engine pull so many wagons uphill.",
          "Fold the dough over itself, and leave it under a damp cloth until it doubles."})
      sounds.push_back(audio::resample(audio::speak("rms", text).sound, kSpeechRateHz));
    return sounds;
  }();
  return all[index];
}

inline audio::Sound joined(const std::vector<audio::Sound>& parts) {
  audio::Sound sound{.rate_hz = kSpeechRateHz};
  for (const audio::Sound& part : parts)
    sound.samples.insert(sound.samples.end(), part.samples.begin(), part.samples.end());
  return sound;
}

inline audio::Sound excerpt(const audio::Sound& sound, double from_s, double to_s) {
  const auto at = [&](double seconds) {
    return sound.samples.begin() + std::lround(seconds * sound.rate_hz);
  };
  return {{at(from_s), at(to_s)}, sound.rate_hz};
}

/// Replaces each sample by change(sample, time in seconds).
template <class Change>
audio::Sound changed(audio::Sound sound, Change change) {
  for (size_t i = 0; i < sound.samples.size(); ++i)
    sound.samples[i] = static_cast<float>(change(sound.samples[i], static_cast<double>(i) / sound.rate_hz));
  return sound;
}

inline audio::Sound silence(double seconds) {
  return {std::vector<float>(std::lround(seconds * kSpeechRateHz)), kSpeechRateHz};
}

inline double wave(double hz, double time_s) { return std::sin(2 * std::numbers::pi * hz * time_s); }

/// Adds white noise of this peak.
inline audio::Sound hissing(const audio::Sound& sound, double peak, uint64_t seed = 1) {
  Random random{RandomKey(seed)};
  return changed(sound, [&](float x, double) { return x + peak * (2 * random.uniform() - 1); });
}

}  // namespace cocktail::test
