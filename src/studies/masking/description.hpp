#pragma once

#include "studies/masking/design.hpp"

namespace cocktail::masking {

/// The part of /masking that is known without any task: its scales and attributes, and who was given which
/// words.
store::Dataset describe(const Design& design, const Settings& settings);

}  // namespace cocktail::masking
