#pragma once

#include "studies/attention/corpus/corpus.hpp"

namespace cocktail::attention {

/// For each of the `unseen` talkers, the clips that share no sound with the `seen` talkers or with each
/// other. Refuses a whole recording that is shared, and a talker of whom most is.
std::vector<std::vector<int64_t>> clips_without_leaks(const std::vector<Corpus>& unseen,
                                                      const std::vector<Corpus>& seen,
                                                      const std::string& role, engine::Planner& planner);

/// The talker's clips that hold sound on which one of the networks was trained.
std::set<int64_t> trained_clips(const store::Reader& corpus, const std::vector<SavedNetwork>& networks);

}  // namespace cocktail::attention
