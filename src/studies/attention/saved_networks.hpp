#pragma once

#include "studies/attention/settings.hpp"

namespace cocktail::attention {

/// Fills in `saved` and `variants` from the section's `networks`. Files that differ only in their seed are
/// the repeats of one variant.
void read_saved_networks(const config::Setting& section, Settings& settings);

}  // namespace cocktail::attention
