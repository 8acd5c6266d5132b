#pragma once

#include "config/setting.hpp"
#include "models/variant.hpp"

namespace cocktail::attention {

/// From the section's `stages` and `variants`, which is a grid or a list of grids. No variant comes twice.
std::vector<models::Variant> read_variants(const config::Setting& section);

}  // namespace cocktail::attention
