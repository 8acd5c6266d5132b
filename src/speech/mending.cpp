#include "speech/mending.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "dsp/fft.hpp"
#include "speech/envelope.hpp"

namespace cocktail::speech {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;

constexpr double kBaselineHopSeconds = 0.025;
/// An offset is judged against the sound's RMS over this many hops, which is a clip of 4 s. At an eighth of
/// that, it moves the clip's peak by under 0.2 dB. Some voices have nearly as much of their own.
constexpr Index kJudgedHops = 160;
constexpr float kNegligibleOffset = 0.125F;

/// Each block of a vowel holds a pulse of the voice, down to a pitch of 67 Hz.
constexpr double kBlockSeconds = 0.015;
/// 2 s.
constexpr size_t kNearbyBlocks = 133;
/// A click is this many times as high as the speech nearby. The bursts of consonants stay below that.
constexpr float kClickRatio = 2;
/// No consonant is as brief as a spike, so that need only be this many times as high.
constexpr Index kSpikeSamples = 2;
constexpr float kSpikeRatio = 1.1F;
constexpr double kFadeSeconds = 0.001;
/// A knock or a burst of crackle is this many times as high as what speech nearby holds for 7 blocks, which
/// is about 0.1 s. Speech itself commonly peaks at kSpeechRatio times that.
constexpr float kKnockRatio = 3.5F;
constexpr float kSpeechRatio = 1.3F;

/// The sound's mean around every `hop`th sample. A Hann window keeps the voice out of it, and a median then
/// ignores clicks but follows a jump.
std::vector<float> baseline_of(const Eigen::Map<ArrayXf>& samples, Index hop) {
  const std::vector<float> hann = dsp::periodic_hann(2 * hop);
  const auto window = ArrayXf::Map(hann.data(), 2 * hop);
  std::vector<float> means(samples.size() / hop + 2);
  for (Index i = 0; i < std::ssize(means); ++i) {
    const Index start = std::clamp<Index>((i - 1) * hop, 0, samples.size() - 2 * hop);
    means[i] = (samples.segment(start, 2 * hop) * window).sum() / static_cast<float>(hop);
  }
  return running_median(means, 2);
}

bool matters(const std::vector<float>& baseline, const Eigen::Map<ArrayXf>& samples, Index hop) {
  const Index hops = samples.size() / hop;
  const Index count = std::min(kJudgedHops, hops);
  for (Index next = 0; next < hops; next += count) {
    const Index first = std::min(next, hops - count);
    const float offset_power = ArrayXf::Map(&baseline[first], count).square().mean();
    const float power = samples.segment(first * hop, count * hop).square().mean();
    if (offset_power > kNegligibleOffset * kNegligibleOffset * power) return true;
  }
  return false;
}

/// Silences the samples from `first` to `last`, and fades out before them and in after them.
void mute(std::vector<float>& samples, Index first, Index last, Index fade) {
  for (Index i = std::max<Index>(first - fade, 0); i <= std::min(last + fade, std::ssize(samples) - 1); ++i) {
    const auto distance = static_cast<double>(std::max<Index>({first - i, i - last, 0}));
    samples[i] *=
        static_cast<float>(1 - std::cos(std::numbers::pi * distance / static_cast<double>(fade))) / 2;
  }
}

/// The highest sample of each block.
std::vector<float> peaks_of(const std::vector<float>& samples, Index block) {
  std::vector<float> peaks;
  for (Index first = 0; first < std::ssize(samples); first += block)
    peaks.push_back(
        ArrayXf::Map(&samples[first], std::min(block, std::ssize(samples) - first)).abs().maxCoeff());
  return peaks;
}

/// Events that last too long to be muted are turned down to the height of the speech.
void duck_knocks(std::vector<float>& samples, Index block) {
  const std::vector<float> peaks = peaks_of(samples, block);
  const std::vector<float> nearby = running_max(running_min(peaks, 3), kNearbyBlocks);
  std::vector<float> gains(peaks.size(), 1);
  for (size_t first = 0, end = 0; first < peaks.size(); first = end + 1) {
    bool is_knock = false;
    for (end = first; end < peaks.size() && peaks[end] > kSpeechRatio * nearby[end]; ++end)
      is_knock |= peaks[end] > kKnockRatio * nearby[end];
    for (size_t i = first; i < end && is_knock && end - first > 2; ++i)
      gains[i] = kSpeechRatio * nearby[i] / peaks[i];
  }
  // The gain glides from edge to edge of each block, and is nowhere above the block's own.
  for (Index i = 0; i < std::ssize(gains); ++i) {
    const float from = std::min(gains[std::max<Index>(i - 1, 0)], gains[i]);
    const float to = std::min(gains[i], gains[std::min(i + 1, std::ssize(gains) - 1)]);
    const Index count = std::min(block, std::ssize(samples) - i * block);
    if (from < 1 || to < 1) ArrayXf::Map(&samples[i * block], count) *= ArrayXf::LinSpaced(count, from, to);
  }
}

}  // namespace

void remove_offset(audio::Sound& sound) {
  Eigen::Map<ArrayXf> samples(sound.samples.data(), std::ssize(sound.samples));
  const Index hop = std::lround(kBaselineHopSeconds * sound.rate_hz);
  if (samples.size() < 2 * hop) return;
  const std::vector<float> baseline = baseline_of(samples, hop);
  if (!matters(baseline, samples, hop)) return;
  const ArrayXf ramp = ArrayXf::LinSpaced(hop + 1, 0, 1);
  for (Index i = 0; i * hop < samples.size(); ++i) {
    const Index count = std::min(hop, samples.size() - i * hop);
    samples.segment(i * hop, count) -= baseline[i] + (baseline[i + 1] - baseline[i]) * ramp.head(count);
  }
}

void remove_clicks(audio::Sound& sound) {
  const Eigen::Map<ArrayXf> samples(sound.samples.data(), std::ssize(sound.samples));
  const Index block = std::lround(kBlockSeconds * sound.rate_hz);
  const auto end_of = [&](Index index) { return std::min((index + 1) * block, samples.size()); };
  duck_knocks(sound.samples, block);
  const std::vector<float> peaks = peaks_of(sound.samples, block);

  // A click touches two blocks at most, so the height that three blocks in a row reach is the speech's own.
  const std::vector<float> held = running_min(peaks, 1);
  const std::vector<float> here = running_max(held, 1);
  const std::vector<float> nearby = running_max(held, kNearbyBlocks);
  for (Index i = 0; i < std::ssize(peaks); ++i) {
    if (peaks[i] <= kSpikeRatio * nearby[i]) continue;
    const Index from = std::max<Index>(i - 1, 0) * block;
    const Index high_samples = (samples.segment(from, end_of(i + 1) - from).abs() > peaks[i] / 2).count();
    if (high_samples > kSpikeSamples && peaks[i] <= kClickRatio * nearby[i]) continue;
    const float ordinary = std::min(kClickRatio * here[i], nearby[i]);
    Index first = i * block;
    Index last = end_of(i) - 1;
    while (first < last && std::abs(samples[first]) <= ordinary) ++first;
    while (last > first && std::abs(samples[last]) <= ordinary) --last;
    mute(sound.samples, first, last, std::lround(kFadeSeconds * sound.rate_hz));
  }
}

audio::Sound read_speech(const std::filesystem::path& path, int rate_hz) {
  audio::Sound sound = audio::read_sound(path, rate_hz);
  remove_offset(sound);
  remove_clicks(sound);
  return sound;
}

}  // namespace cocktail::speech
