#include "speech/envelope.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace cocktail::speech {
namespace {

using Window = Eigen::Map<const Eigen::ArrayXf>;

template <class Statistic>
std::vector<float> running(std::span<const float> values, size_t reach, Statistic statistic) {
  std::vector<float> result(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t first = i - std::min(i, reach);
    const auto count = static_cast<Eigen::Index>(std::min(i + reach + 1, values.size()) - first);
    result[i] = statistic(Window(&values[first], count));
  }
  return result;
}

}  // namespace

std::vector<float> filtered_energies(std::span<const float> samples, int rate_hz, const Biquad& filter) {
  // Each output of the filter waits for the one before, so four seconds go through it side by side. Each
  // begins a frame early, to settle.
  using Lanes = Eigen::Array4f;
  constexpr int64_t kLanes = Lanes::SizeAtCompileTime;
  constexpr float kFloor =
      1e-15F;  // In digital silence the filter would decay into denormal numbers, which are slow.
  const int64_t early = rate_hz / kLevelsPerSecond;
  const auto [b0, b1, b2, a1, a2] = filter;
  std::vector<float> padded(early + kLanes * rate_hz);
  std::vector<float> energies;
  for (int64_t start = 0; start < std::ssize(samples); start += kLanes * rate_hz) {
    std::copy(padded.end() - early, padded.end(), padded.begin());
    const auto part = samples.subspan(start, std::min(kLanes * rate_hz, std::ssize(samples) - start));
    std::fill(std::ranges::copy(part, padded.begin() + early).out, padded.end(), 0.0F);
    Eigen::Array<float, kLevelsPerSecond + 1, kLanes> sums;
    Lanes x1 = Lanes::Zero(), x2 = x1, y1 = x1, y2 = x1;
    for (int64_t frame = 0, i = 0; frame <= kLevelsPerSecond; ++frame) {
      Lanes sum = Lanes::Zero();
      for (const int64_t end = early + frame * rate_hz / kLevelsPerSecond; i < end; ++i) {
        const Lanes x(padded[i], padded[i + rate_hz], padded[i + 2L * rate_hz], padded[i + 3L * rate_hz]);
        const Lanes y = b0 * x + b1 * x1 + b2 * x2 + kFloor - a2 * y2 - a1 * y1;
        x2 = x1, x1 = x, y2 = y1, y1 = y;
        sum += y * y;
      }
      sums.row(frame) = sum;
    }
    std::ranges::copy(sums.bottomRows<kLevelsPerSecond>().reshaped(), std::back_inserter(energies));
  }
  energies.resize(samples.size() * kLevelsPerSecond / rate_hz);
  return energies;
}

float quantile(std::span<const float> values, double share) {
  std::vector<float> ordered(values.begin(), values.end());
  const auto wanted = ordered.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(ordered, wanted);
  return *wanted;
}

std::vector<float> running_min(std::span<const float> values, size_t reach) {
  return running(values, reach, [](const Window& window) { return window.minCoeff(); });
}

std::vector<float> running_max(std::span<const float> values, size_t reach) {
  return running(values, reach, [](const Window& window) { return window.maxCoeff(); });
}

std::vector<float> running_median(std::span<const float> values, size_t reach) {
  return running(values, reach,
                 [](const Window& window) { return quantile(std::span(window.data(), window.size()), 0.5); });
}

}  // namespace cocktail::speech
