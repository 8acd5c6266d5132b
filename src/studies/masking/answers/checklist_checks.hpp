#pragma once

#include <string>
#include <vector>

#include "studies/masking/design.hpp"

namespace cocktail::masking {

/// Makes sure that no listed word has become a foil by mistake. Each story must hold some. A stimulus with an
/// answer key is held to it. Without one, a foil that is nearly a word of a story must be among
/// `settings.foils`. Prints the foils, and each story's number of listed words.
void check_checklists(engine::Planner& planner, const Design& design,
                      const std::vector<std::vector<std::string>>& checklists, const Settings& settings);

}  // namespace cocktail::masking
