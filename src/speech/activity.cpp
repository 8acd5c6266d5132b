#include "speech/activity.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "speech/envelope.hpp"

namespace cocktail::speech {
namespace {

constexpr double kHighPassHz = 250;
constexpr double kFrameSeconds = 0.02;
constexpr float kSwingDb = 6;
/// Two syllables. A door or a change of gain gives fewer.
constexpr int kFewestSwings = 4;
constexpr double kLoudShare = 0.9;
constexpr float kQuietDb = -35;

/// Of each frame. The filter, a Butterworth of second order, keeps mains hum and rumble from filling the
/// pauses.
std::vector<float> levels_db(std::span<const float> clip, int rate_hz) {
  const double warped = std::tan(std::numbers::pi * kHighPassHz / rate_hz);
  const double gain = 1 / (1 + std::numbers::sqrt2 * warped + warped * warped);
  const double a1 = 2 * (warped * warped - 1) * gain;
  const double a2 = (1 - std::numbers::sqrt2 * warped + warped * warped) * gain;
  const size_t frame = std::lround(kFrameSeconds * rate_hz);
  std::vector<float> levels(clip.size() / frame);
  double x1 = 0, x2 = 0, y1 = 0, y2 = 0;
  for (size_t i = 0; i < levels.size(); ++i) {
    double energy = 1e-20;
    for (const double x : clip.subspan(i * frame, frame)) {
      const double y = gain * (x - 2 * x1 + x2) - a2 * y2 - a1 * y1;
      x2 = x1, x1 = x, y2 = y1, y1 = y;
      energy += y * y;
    }
    levels[i] = static_cast<float>(10 * std::log10(energy));
    // In digital silence the filter would decay into denormal numbers, which are slow.
    if (std::abs(y1) + std::abs(y2) < 1e-30) y1 = y2 = 0;
  }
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
  return {quantile(levels, kLoudShare), count_swings(levels)};
}

std::vector<bool> find_speech(std::span<const Activity> clips) {
  std::vector<float> levels;
  for (const Activity& clip : clips) {
    if (clip.swings >= kFewestSwings) levels.push_back(clip.level_db);
  }
  const float floor_db = levels.empty() ? 0 : quantile(levels, kLoudShare) + kQuietDb;
  std::vector<bool> speech;
  for (const Activity& clip : clips)
    speech.push_back(clip.swings >= kFewestSwings && clip.level_db > floor_db);
  return speech;
}

}  // namespace cocktail::speech
