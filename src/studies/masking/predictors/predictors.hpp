#pragma once

#include "studies/masking/answers/conditions.hpp"
#include "studies/masking/masks/sounds.hpp"

/// The standard predictors of intelligibility, which overlap is compared with.
namespace cocktail::masking {

inline const std::vector<std::string> kPredictors = {"snr", "glimpses", "stoi", "estoi"};

/// Returns (predictor, word). The SNR is that of all of a word's occurrences together. The others are means
/// over the occurrences that have a value, and NaN if none has.
std::vector<double> measure_predictors(const Sounds& sounds, Words words, const MaskSettings& settings,
                                       const std::function<void(double)>& progress);

}  // namespace cocktail::masking
