#pragma once

#include "speech/mixtures.hpp"
#include "studies/attention/corpus/corpus.hpp"

namespace cocktail::attention {

/// Two talkers' corpora, without the speech that both have, such as an announcement. Refuses talkers who
/// share more than that, and says what was left out.
std::array<Corpus, 2> prepare_pair(const std::array<TalkerSettings, 2>& talkers, engine::Planner& planner);

/// Refuses too little speech.
speech::Split split_clips(const Settings& settings, const Pair& pair, const std::array<Corpus, 2>& corpora);

}  // namespace cocktail::attention
