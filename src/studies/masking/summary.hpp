#pragma once

#include <ostream>

#include "studies/masking/design.hpp"

namespace cocktail::masking {

/// Prints the tests whose datasets are in `results`.
void summarise_tests(const Design& design, const Settings& settings, const store::Dataset& results,
                     std::ostream& out);

}  // namespace cocktail::masking
