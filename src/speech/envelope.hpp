#pragma once

#include <span>
#include <vector>

/// Statistics of a level that is sampled every few milliseconds.
namespace cocktail::speech {

/// The value that this share of the others lies below. There must be at least one.
float quantile(std::span<const float> values, double share);

/// For each value, that statistic of those within `reach` places of it.
std::vector<float> running_min(std::span<const float> values, size_t reach);
std::vector<float> running_max(std::span<const float> values, size_t reach);
std::vector<float> running_median(std::span<const float> values, size_t reach);

}  // namespace cocktail::speech
