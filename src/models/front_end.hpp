#pragma once

#include "dsp/stft.hpp"
#include "models/variant.hpp"

namespace cocktail::models {

inline constexpr int kRateHz = 11'200;
inline constexpr int64_t kClipSamples = 4 * kRateHz;
/// 208 to 2997 Hz.
inline constexpr dsp::StftShape kStft{
    .window_samples = 1024, .hop_samples = 350, .first_bin = 19, .bins = kBins};

/// The RMS level of each talker and each cue, for networks that are trained on many talkers.
inline constexpr double kVoiceRms = 0.1;

/// FeatureNet's input: 25 ms windows every 10 ms, of which it hears kFeatureFrames at a time.
inline constexpr int64_t kMelBands = 40;
inline constexpr int64_t kMelWindowSamples = 280;
inline constexpr int64_t kMelHopSamples = 112;
inline constexpr int64_t kMelFrames = kClipSamples / kMelHopSamples;
inline constexpr int64_t kFeatureFrames = 180;

}  // namespace cocktail::models
