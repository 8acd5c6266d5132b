#pragma once

#include <string>

#include "experiment/experiment.hpp"

namespace cocktail::experiment {

/// The page that listeners use: page.html with its style, script, words and sounds inside it. It gets
/// mixtures and sorted checklists alone, and so cannot tell a foil from a word of a story.
std::string make_page(const Experiment& experiment);

}  // namespace cocktail::experiment
