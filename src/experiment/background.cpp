#include "experiment/background.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace cocktail::experiment {
namespace {

constexpr double kPieceSeconds = 0.06;
/// 30 dB under the story's mean power.
constexpr double kFaintPower = 0.001;

/// The energy and start of each piece that lies between two sentences, clear of both. The quietest come
/// first.
std::vector<std::pair<double, double>> find_pieces(const Story& story) {
  std::vector<std::pair<double, double>> pieces;
  for (size_t next = 1; next < story.sentences.size(); ++next) {
    const double from_s = story.sentences[next - 1].back().end_s;
    for (int piece = 1; from_s + (piece + 2) * kPieceSeconds <= story.sentences[next][0].start_s; ++piece) {
      const double start_s = from_s + piece * kPieceSeconds;
      pieces.emplace_back(energy_of(story.sound, {start_s, start_s + kPieceSeconds}), start_s);
    }
  }
  std::ranges::sort(pieces);
  return pieces;
}

}  // namespace

std::vector<float> background_of(const Story& story, size_t length) {
  const audio::Sound& sound = story.sound;
  std::vector<std::pair<double, double>> pieces = find_pieces(story);
  pieces.resize((pieces.size() + 1) / 2);  // The louder half holds the breaths.
  const double faint = kFaintPower * energy_of(sound, {0, sound.seconds()}) * kPieceSeconds / sound.seconds();
  if (pieces.empty() || pieces[pieces.size() / 2].first < faint) return {};

  // Sine windows that overlap by half keep the power of unrelated pieces constant.
  const int64_t hop = std::llrint(kPieceSeconds / 2 * sound.rate_hz);
  std::vector<float> noise(length);
  Random random(RandomKey(0));
  for (int64_t at = -hop; at < std::ssize(noise); at += hop) {
    const int64_t from = std::llrint(pieces[random.below(pieces.size())].second * sound.rate_hz);
    for (int64_t i = std::max<int64_t>(0, -at); i < std::min(2 * hop, std::ssize(noise) - at); ++i) {
      const double window =
          std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(2 * hop));
      noise[at + i] += static_cast<float>(window * sound.samples[from + i]);
    }
  }
  return noise;
}

}  // namespace cocktail::experiment
