#pragma once

#include "store/dataset.hpp"
#include "studies/masking/answers/conditions.hpp"
#include "studies/masking/masks/sounds.hpp"

/// What is stored about the words besides their overlaps.
namespace cocktail::masking {

/// A word's level over all its occurrences, in dB. It is NaN where there is only silence to compare.
struct Levels {
  /// Over the stimulus's mean.
  double level_db;
  double against_rival_db;
};
Levels levels_of(const Stimulus& stimulus, const words::ListedWord& word);

/// word_level and word_level_against_rival.
store::Dataset measure_levels(const Sounds& sounds, Words words);

/// One occurrence's example_energy and example_mask, with their scales.
store::Dataset make_example(Stimulus& stimulus, Span span, Point point);

}  // namespace cocktail::masking
