#pragma once

#include "studies/attention/separation/request.hpp"

namespace cocktail::attention {

/// Writes the attended voice of a mixture of any length, in the format that the output's extension names.
void separate(const Request& request);

}  // namespace cocktail::attention
