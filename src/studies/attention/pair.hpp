#pragma once

#include "studies/attention/corpus.hpp"

namespace cocktail::attention {

/// Two talkers' corpora, without the speech that both have, such as an announcement. Refuses talkers who
/// share more than that, and says what was left out.
std::array<Corpus, 2> prepare_pair(const std::array<TalkerSettings, 2>& talkers, engine::Planner& planner);

}  // namespace cocktail::attention
