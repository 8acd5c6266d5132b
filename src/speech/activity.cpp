#include "speech/activity.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "dsp/stft.hpp"
#include "speech/envelope.hpp"

namespace cocktail::speech {
namespace {

constexpr float kHighPassHz = 250;
constexpr float kSwingDb = 6;
/// Two syllables. A door or a change of gain gives fewer.
constexpr int kFewestSwings = 4;
constexpr double kLoudShare = 0.9;

constexpr size_t kPitchWindowSamples = 512;
constexpr double kPitchBandHz[] = {150, 2600};
constexpr double kPitchHz[] = {66, 400};
/// The autocorrelation at a voice's period. That of noise stays below it.
constexpr float kVoicedCorrelation = 0.3F;
constexpr int kFewestVoicedFrames = 8;
/// The mean cosine between the spectra of voiced frames. It is about 0.5 for speech, and 1 for a beep.
constexpr float kFixedSpectrum = 0.93F;

/// Of each frame. The filter, a Butterworth of second order, keeps mains hum and rumble from filling the
/// pauses.
std::vector<float> levels_db(std::span<const float> clip, int rate_hz) {
  constexpr float kRoot2 = std::numbers::sqrt2_v<float>;
  const float warped = std::tan(std::numbers::pi_v<float> * kHighPassHz / static_cast<float>(rate_hz));
  const float gain = 1 / (1 + kRoot2 * warped + warped * warped);
  std::vector<float> levels = filtered_energies(clip, rate_hz,
                                                {gain, -2 * gain, gain, 2 * (warped * warped - 1) * gain,
                                                 (1 - kRoot2 * warped + warped * warped) * gain});
  for (float& level : levels) level = 10 * std::log10(level + 1e-20F);
  return levels;
}

int count_swings(const std::vector<float>& levels) {
  int swings = 0;
  int direction = 0;
  // Since the last swing.
  float low = levels[0];
  float high = levels[0];
  for (const float level : levels) {
    low = std::min(low, level);
    high = std::max(high, level);
    const int turn = direction <= 0 && level >= low + kSwingDb    ? 1
                     : direction >= 0 && level <= high - kSwingDb ? -1
                                                                  : 0;
    if (turn == 0) continue;
    ++swings;
    direction = turn;
    low = high = level;
  }
  return swings;
}

}  // namespace

Activity activity_of(std::span<const float> clip, int rate_hz) {
  // The median of 100 ms keeps syllables, and takes out ticks and the flutter of noise.
  const std::vector<float> levels = running_median(levels_db(clip, rate_hz), 2);
  return {quantile(levels, kLoudShare), count_swings(levels) >= kFewestSwings};
}

bool has_voice(std::span<const float> clip, int rate_hz) {
  const std::vector<float> levels = levels_db(clip, rate_hz);
  const float loud_db =
      std::max(quantile(levels, kLoudShare) - 10, quantile(levels, 1 - kLoudShare) + kSwingDb);
  const auto bin_of = [&](double hz) { return static_cast<size_t>(hz * kPitchWindowSamples / rate_hz); };
  const size_t first_bin = bin_of(kPitchBandHz[0]);
  const size_t bins = bin_of(kPitchBandHz[1]) - first_bin;
  const std::vector<std::complex<float>> cells =
      dsp::Stft({kPitchWindowSamples, clip.size() / levels.size(), first_bin, bins})(clip, levels.size());
  // (frame, bin). Magnitudes, rather than powers, keep one strong formant from passing for a pitch.
  const Eigen::MatrixXf spectra = Eigen::MatrixXcf::Map(cells.data(), std::ssize(levels), bins).cwiseAbs();

  dsp::RealFft fft(kPitchWindowSamples);
  const auto lag_of = [&](double hz) { return fft.signal().begin() + std::lround(rate_hz / hz); };
  Eigen::VectorXf sum = Eigen::VectorXf::Zero(spectra.cols());
  int voiced = 0;
  for (Eigen::Index frame = 0; frame < spectra.rows(); ++frame) {
    if (levels[frame] <= loud_db) continue;
    std::ranges::fill(fft.spectrum(), 0);
    std::ranges::copy(spectra.row(frame), &fft.spectrum()[first_bin]);
    fft.inverse();
    if (*std::max_element(lag_of(kPitchHz[1]), lag_of(kPitchHz[0])) <= kVoicedCorrelation * fft.signal()[0])
      continue;
    sum += spectra.row(frame).normalized();
    ++voiced;
  }
  return voiced >= kFewestVoicedFrames && (sum / voiced).squaredNorm() < kFixedSpectrum;
}

}  // namespace cocktail::speech
