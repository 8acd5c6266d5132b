#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/random.hpp"

// The simulated decision problem. Tables are row × feature and column-major, and their classes take turns.
namespace cocktail::gdmm {

/// Two of signal, then six of noise.
constexpr int kFeatures = 8;
/// One signal feature and one noise feature, so the first candidate is the other signal feature.
inline const std::vector<int> kGist = {0, 2};

struct Generator {
  /// Of the XOR pattern, anticlockwise.
  double rotation_deg;
  /// Whether each noise feature is added to a copy of a signal feature, at an SNR of 1.
  bool noisy_copies;
};

/// The same key gives the same noise whatever the generator.
std::vector<float> draw_rows(const Generator& generator, size_t rows, RandomKey key);

/// How a row meets its confounder: all features, the gist or the candidates are blended, or each feature is
/// swapped whole.
enum class MixingMode { kAll, kGist, kCandidates, kSwap };
inline const std::vector<std::string> kMixingModeNames = {"all", "gist", "candidates", "swap"};

/// Mixes each row with a random row of the other class. The key alone decides which.
std::vector<double> confound(std::span<const float> table, MixingMode mode, double fraction, RandomKey key);

}  // namespace cocktail::gdmm
