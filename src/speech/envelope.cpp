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
