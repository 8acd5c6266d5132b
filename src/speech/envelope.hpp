#pragma once

#include <span>
#include <vector>

/// A level that is sampled every few milliseconds, and its statistics.
namespace cocktail::speech {

inline constexpr int kLevelsPerSecond = 50;

/// A filter whose transfer function is (b₀ + b₁/z + b₂/z²) / (1 + a₁/z + a₂/z²).
struct Biquad {
  float b0, b1, b2, a1, a2;
};

/// The filtered sound's energy in each whole 20 ms, which is never quite 0. The filter must settle within
/// that time.
std::vector<float> filtered_energies(std::span<const float> samples, int rate_hz, const Biquad& filter);

/// The value that this share of the others lies below. There must be at least one.
float quantile(std::span<const float> values, double share);

/// For each value, that statistic of those within `reach` places of it.
std::vector<float> running_min(std::span<const float> values, size_t reach);
std::vector<float> running_max(std::span<const float> values, size_t reach);
std::vector<float> running_median(std::span<const float> values, size_t reach);

}  // namespace cocktail::speech
