#pragma once

#include "store/writer.hpp"
#include "studies/masking/answers/conditions.hpp"
#include "studies/masking/masks/stimulus.hpp"

/// What is stored about the words besides their overlaps.
namespace cocktail::masking {

/// Writes level_db (word), over all occurrences and relative to the story's mean, and level_against_rival_db.
/// Where there is only silence to compare, they are NaN.
void write_levels(const Stimulus& stimulus, Words words, store::Writer& file);

/// Writes one occurrence's energy (signal, time, channel) and mask (story, time, channel), with time_s and
/// centre_hz. The signals are the two stories and the noise.
void write_example(Stimulus& stimulus, Span span, Point point, store::Writer& file);

}  // namespace cocktail::masking
