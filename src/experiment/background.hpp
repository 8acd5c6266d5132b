#pragma once

#include <vector>

#include "experiment/story.hpp"

namespace cocktail::experiment {

/// `length` samples of the noise between a story's sentences, pieced together from the quietest parts of it.
/// Empty if that noise is too faint to be missed.
std::vector<float> background_of(const Story& story, size_t length);

}  // namespace cocktail::experiment
