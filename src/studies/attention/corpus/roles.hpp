#pragma once

#include "core/random.hpp"
#include "studies/attention/corpus/talker_folders.hpp"
#include "studies/attention/settings.hpp"

namespace cocktail::attention {

/// A corpus's talkers, by what they are for.
struct Roles {
  std::vector<TalkerFolder> train;
  std::vector<TalkerFolder> validation;
  std::vector<TalkerFolder> test;
};

/// Finds the talkers, and holds out those that are asked for by number. Refuses a talker who has two roles.
Roles assign_roles(const CorpusSettings& corpus, RandomKey key);

}  // namespace cocktail::attention
