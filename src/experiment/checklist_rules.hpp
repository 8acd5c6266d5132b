#pragma once

#include "experiment/checklist.hpp"

namespace cocktail::experiment {

words::Families families_of(const words::StoryPair& stories);

/// Refuses a list that breaks the paper's rules, and warns of words that may be ticked for the wrong reason.
void check_rules(const WordList& list, const words::StoryPair& stories, const words::Families& elsewhere,
                 const ChecklistSettings& settings);

}  // namespace cocktail::experiment
