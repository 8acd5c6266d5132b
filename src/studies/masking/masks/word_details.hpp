#pragma once

#include "store/dataset.hpp"
#include "studies/masking/answers/conditions.hpp"
#include "studies/masking/masks/stimulus.hpp"

/// What is stored about the words besides their overlaps.
namespace cocktail::masking {

/// word_level, over all occurrences and relative to the story's mean, and word_level_against_rival. Where
/// there is only silence to compare, they are NaN.
store::Dataset measure_levels(const Stimulus& stimulus, Words words);

/// One occurrence's example_energy and example_mask, with their scales.
store::Dataset make_example(Stimulus& stimulus, Span span, Point point);

}  // namespace cocktail::masking
