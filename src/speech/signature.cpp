#include "speech/signature.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "dsp/fft.hpp"
#include "speech/envelope.hpp"

namespace cocktail::speech {
namespace {

using Eigen::Index;

constexpr Index kWindowSamples = 1024;

/// Within the band of a telephone, so that a copy at 8 kHz has them all.
constexpr int kBands = 33;
constexpr double kLowHz = 280;
constexpr double kHighHz = 3000;

/// The key's bits are the signs of a cosine transform of the frames within kKeyReach: 8 orders over frequency
/// by 4 over time. The order 0 over time is left out, since it holds the voice and the microphone.
constexpr int kKeyReach = 12;
constexpr int kFrequencyOrders = 8;
constexpr int kTimeOrders = 4;
/// The detail and the slope compare the frames this far before and after.
constexpr int kDetailReach = 2;

constexpr float kBelowPeakDb = 25;
constexpr float kAboveBackgroundDb = 6;

using Bands = Eigen::Matrix<float, kBands, Eigen::Dynamic>;

/// The energy in each band and frame, with kKeyReach silent frames at either end.
Bands band_energies(std::span<const float> samples, int rate_hz, Index hop, Index frames) {
  std::array<Index, kBands + 1> edges{};
  for (int edge = 0; edge <= kBands; ++edge) {
    const double hz = kLowHz * std::pow(kHighHz / kLowHz, static_cast<double>(edge) / kBands);
    edges[edge] = std::lround(hz * kWindowSamples / rate_hz);
  }
  thread_local dsp::RealFft fft(kWindowSamples);
  static const std::vector<float> window = dsp::periodic_hann(kWindowSamples);
  auto input = Eigen::ArrayXf::Map(fft.signal().data(), kWindowSamples);
  Bands energies = Bands::Zero(kBands, frames + 2 * kKeyReach);
  for (Index frame = 0; frame < frames; ++frame) {
    const Index start = frame * hop - kWindowSamples / 2;
    const Index first = std::max<Index>(-start, 0);
    const Index count = std::min(kWindowSamples, std::ssize(samples) - start) - first;
    if (count < kWindowSamples) input.setZero();
    input.segment(first, count) =
        Eigen::ArrayXf::Map(&samples[start + first], count) * Eigen::ArrayXf::Map(&window[first], count);
    fft.forward();
    const auto spectrum = Eigen::VectorXcf::Map(fft.spectrum().data(), edges.back());
    for (int band = 0; band < kBands; ++band)
      energies(band, kKeyReach + frame) =
          spectrum.segment(edges[band], edges[band + 1] - edges[band]).squaredNorm();
  }
  return energies;
}

/// (point, order).
template <int kPoints, int kOrders>
Eigen::Matrix<float, kPoints, kOrders> cosines(int first_order) {
  return Eigen::Matrix<float, kPoints, kOrders>::NullaryExpr([=](Index point, Index order) {
    const auto turns = static_cast<double>((2 * point + 1) * (first_order + order)) / (2 * kPoints);
    return static_cast<float>(std::cos(std::numbers::pi * turns));
  });
}

uint32_t signs_of(const Eigen::Matrix<float, 32, 1>& values) {
  uint32_t bits = 0;
  for (const float value : values) bits = bits << 1U | (value > 0 ? 1U : 0U);
  return bits;
}

}  // namespace

Signature signature_of(std::span<const float> samples, int rate_hz) {
  const Index hop = std::lround(rate_hz / Frame::kPerSecond);
  const Index frames = (std::ssize(samples) + hop - 1) / hop;
  Bands bands = band_energies(samples, rate_hz, hop, frames);
  const Eigen::ArrayXf levels = 10 * (bands.colwise().sum().array() + 1e-12F).log10();
  // Unlike a logarithm, a root gives little weight to weak cells, which are the ones that codecs spoil.
  bands = bands.array().sqrt().sqrt();
  const Eigen::Matrix<float, kFrequencyOrders, Eigen::Dynamic> coarse =
      cosines<kBands, kFrequencyOrders>(0).transpose() * bands;
  const auto over_time = cosines<2 * kKeyReach + 1, kTimeOrders>(1);

  const std::span<const float> own_levels(levels.data() + kKeyReach, frames);
  const auto second = static_cast<size_t>(Frame::kPerSecond);
  const std::vector<float> peak = running_max(own_levels, second);
  const std::vector<float> background = running_min(own_levels, second);
  Signature signature(frames);
  for (Index frame = 0; frame < frames; ++frame) {
    const Index before = kKeyReach + frame - kDetailReach;
    const Index after = kKeyReach + frame + kDetailReach;
    const Eigen::Matrix<float, kBands, 1> change = bands.col(after) - bands.col(before);
    auto shape = Eigen::Matrix<float, kFrequencyOrders, kTimeOrders>::Zero().eval();
    for (Index i = 0; i < over_time.rows(); ++i) shape.noalias() += coarse.col(frame + i) * over_time.row(i);
    const float least_db = std::max(peak[frame] - kBelowPeakDb, background[frame] + kAboveBackgroundDb);
    signature[frame] = {.key = signs_of(shape.reshaped()),
                        .detail = signs_of(change.head<32>() - change.tail<32>()),
                        .slope_db = static_cast<int16_t>(std::lrint(levels[after] - levels[before])),
                        .active = static_cast<int16_t>(own_levels[frame] > least_db ? 1 : 0)};
  }
  return signature;
}

double active_seconds(std::span<const Frame> frames) {
  return static_cast<double>(std::ranges::count(frames, 1, &Frame::active)) / Frame::kPerSecond;
}

}  // namespace cocktail::speech
