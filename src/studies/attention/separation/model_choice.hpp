#pragma once

#include "models/model_file.hpp"
#include "studies/attention/separation/request.hpp"

namespace cocktail::attention {

/// The one file of weights/ that holds no network.
inline const std::string kFeatureNetName = "feature_net";

/// A model file itself, or those of all networks in an output folder.
std::vector<std::filesystem::path> network_files(const std::filesystem::path& path);

/// Reads the one network that the user means. Throws UserError, with the choices, if none or several fit.
models::Model read_chosen(const ModelChoice& choice);

}  // namespace cocktail::attention
