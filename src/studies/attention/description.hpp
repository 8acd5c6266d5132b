#pragma once

#include "speech/mixtures.hpp"
#include "store/dataset.hpp"
#include "studies/attention/corpus/corpus.hpp"

/// The results that are known before any network is trained.
namespace cocktail::attention {

/// The scales that all of the study's groups share. `trials` is the most that any pair has.
store::Dataset shared_scales(const Settings& settings, size_t trials);

/// A pair's talkers, and where each trial's clips come from.
store::Dataset describe_pair(const Pair& pair, const std::array<Corpus, 2>& corpora,
                             const speech::Split& split, const speech::MixtureTable& trials,
                             const engine::Planner& planner);

store::Dataset describe_variant(const Settings& settings, const models::Variant& variant);

/// The conditions of the profile during training.
std::vector<Condition> profile_conditions(const models::Variant& variant);

}  // namespace cocktail::attention
