#pragma once

#include "models/model_file.hpp"
#include "studies/attention/separation.hpp"

namespace cocktail::attention {

/// Reads the one network that the user means. Throws UserError, with the choices, if none or several fit.
models::Model read_chosen(const ModelChoice& choice);

}  // namespace cocktail::attention
