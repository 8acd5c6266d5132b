#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "experiment/settings.hpp"
#include "words/checklist.hpp"
#include "words/vocabulary.hpp"

namespace cocktail::experiment {

struct Checklist {
  /// Foils included, and sorted, so that the order gives nothing away.
  std::vector<std::string> words;
  /// What the page calls each story. They hold no listed word.
  std::array<std::string, 2> topics;
};

/// Takes the user's own list or draws one, and holds either to the rules. The draw avoids words that have a
/// relative in the stories, or that listeners meet `elsewhere` in the experiment, as long as there are
/// others.
Checklist make_checklist(const StimulusSettings& stimulus, const words::StoryPair& stories,
                         const words::Families& elsewhere, const ChecklistSettings& settings, RandomKey key);

}  // namespace cocktail::experiment
