#pragma once

#include <ostream>

#include "studies/masking/design.hpp"

/// The lines for the terminal.
namespace cocktail::masking {

/// From /masking, once it has the answers.
void summarise_tests(const Design& design, const Settings& settings, const store::Dataset& results,
                     std::ostream& out);

/// From /masking/power.
void summarise_power(const store::Dataset& results, std::ostream& out);

}  // namespace cocktail::masking
