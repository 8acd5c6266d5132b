#pragma once

#include "studies/attention/conditions.hpp"
#include "studies/attention/network.hpp"

namespace cocktail::attention {

/// Gets the spectrograms that a condition recovers when attending to a talker.
using Recovered = std::function<void(size_t condition, size_t attended, const at::Tensor& spectrograms)>;

/// Runs mixtures under each condition, attending to each talker. Runs that agree on S1 to Si share the
/// encoder's work up to there. `embeddings` is (talker, kEmbeddingSize), and the norms must be using running
/// statistics.
void recover_all(const Network& network, const at::Tensor& mixtures, const at::Tensor& embeddings,
                 const std::vector<Condition>& conditions, const Recovered& recovered);

/// Pearson's r over all cells of each pair of spectrograms, in double precision. NaN if one is constant.
at::Tensor correlate(const at::Tensor& first, const at::Tensor& second);

}  // namespace cocktail::attention
