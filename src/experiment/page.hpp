#pragma once

#include <string>
#include <string_view>

#include "experiment/experiment.hpp"

namespace cocktail::experiment {

/// The page that listeners use: page/index.html with its style, scripts, words and sounds inside it. It gets
/// mixtures and sorted checklists alone, and so cannot tell a foil from a word of a story.
std::string make_page(const Experiment& experiment);

/// Whether a page, which the user may have edited, was made with these settings.
bool has_online_settings(std::string_view page, const OnlineSettings& online);

}  // namespace cocktail::experiment
