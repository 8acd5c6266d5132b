#include "dsp/shaped_noise.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cocktail::dsp {
namespace {

using Piece = Eigen::Array<float, kShapingTaps, 1>;

/// White noise comes in pieces as long as the filter. Overlap-save turns four of them into three of output.
constexpr size_t kPiecesPerChunk = 3;
constexpr size_t kChunk = kPiecesPerChunk * kShapingTaps;

/// Box and Muller's method, in pairs and in single precision: faster than Random::normal, which would take
/// longer than the filters.
void fill_white(float* piece, RandomKey key) {
  constexpr int kPairs = kShapingTaps / 2;
  Random random(key);
  Eigen::Array<float, kPairs, 1> radii, angles;
  for (int i = 0; i < kPairs; ++i) {
    radii[i] = static_cast<float>(1 - random.uniform());
    angles[i] = static_cast<float>(2 * std::numbers::pi * random.uniform());
  }
  radii = (-2 * radii.log()).sqrt();
  auto pairs = Eigen::Array<float, 2, kPairs>::Map(piece);
  pairs.row(0) = (radii * angles.cos()).eval();
  pairs.row(1) = (radii * angles.sin()).eval();
}

}  // namespace

std::vector<double> long_term_spectrum(std::span<const float> signal) {
  const std::vector<float> window = periodic_hann(kShapingTaps);
  RealFft fft(kShapingTaps);
  const auto bins = fft.spectrum();
  std::vector<double> spectrum(bins.size());
  for (size_t start = 0; start + kShapingTaps <= signal.size(); start += kShapingTaps / 2) {
    Piece::Map(fft.signal().data()) = Piece::Map(window.data()) * Piece::Map(&signal[start]);
    fft.forward();
    for (size_t bin = 0; bin < bins.size(); ++bin) spectrum[bin] += std::norm(bins[bin]);
  }
  return spectrum;
}

std::vector<float> shaping_taps(std::span<const double> spectrum) {
  RealFft fft(kShapingTaps);
  std::ranges::transform(spectrum, fft.spectrum().begin(),
                         [](double power) { return static_cast<float>(std::sqrt(power)); });
  fft.inverse();
  std::vector<float> taps = periodic_hann(kShapingTaps);
  for (size_t i = 0; i < kShapingTaps; ++i) taps[i] *= fft.signal()[(i + kShapingTaps / 2) % kShapingTaps];
  const double norm = std::sqrt(std::inner_product(taps.begin(), taps.end(), taps.begin(), 0.0));
  for (float& tap : taps) tap = static_cast<float>(tap / norm);
  return taps;
}

ShapedNoise::ShapedNoise(std::span<const float> taps, RandomKey key)
    : key_(key), fft_(kChunk + kShapingTaps) {
  const auto size = static_cast<float>(fft_.signal().size());
  std::ranges::transform(taps, fft_.signal().begin(), [&](float tap) { return tap / size; });
  fft_.forward();
  response_.assign(fft_.spectrum().begin(), fft_.spectrum().end());
}

std::span<const float> ShapedNoise::chunk(size_t index) {
  for (size_t piece = 0; piece <= kPiecesPerChunk; ++piece) {
    fill_white(&fft_.signal()[piece * kShapingTaps], key_.child("piece", index * kPiecesPerChunk + piece));
  }
  fft_.forward();
  std::ranges::transform(fft_.spectrum(), response_, fft_.spectrum().begin(), std::multiplies());
  fft_.inverse();
  return fft_.signal().last(kChunk);
}

std::vector<float> ShapedNoise::samples(size_t first, size_t count) {
  std::vector<float> result;
  result.reserve(count);
  while (result.size() < count) {
    const size_t position = first + result.size();
    const auto rest = chunk(position / kChunk).subspan(position % kChunk);
    result.insert(result.end(), rest.begin(), rest.begin() + std::min(rest.size(), count - result.size()));
  }
  return result;
}

}  // namespace cocktail::dsp
