#pragma once

#include "engine/layout.hpp"

/// Puts labelled arrays together. Whatever no piece fills is NaN or empty text, and whole numbers with such
/// gaps become doubles.
namespace cocktail::engine {

/// One point's group, from its parts. Along each dimension an array lies at its place's offset, or at the
/// start. A dimension that no part gives a scale is labelled from 0, as far as its longest array goes.
store::Dataset assemble_parts(const std::vector<std::pair<store::Dataset, Place>>& parts);

/// Real numbers, such as frequencies, rarely recur from point to point, so joining them would leave little
/// but gaps. Where such a scale differs, this numbers it from 0, and keeps its labels as the array
/// NAME_label.
void number_differing_scales(std::span<const Axis> grid, std::vector<store::Dataset>& points);

/// One group for all points of a grid. Each array gains the axes that it depends on, after its own
/// dimensions. `origins` has a text for each array and point, which is equal where the array is. Scales that
/// differ between points are joined by their labels.
store::Dataset stack_points(std::span<const Axis> grid, const std::vector<store::Dataset>& points,
                            const std::map<std::string, std::vector<std::string>>& origins);

}  // namespace cocktail::engine
