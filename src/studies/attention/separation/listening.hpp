#pragma once

#include "models/unmixing.hpp"

namespace cocktail::attention {

/// What a command's --attend or --cue asks for. Throws UserError if the network does not take that, or if the
/// cue holds too little speech.
models::Listening listening_of(const models::Model& model, const models::TrainedNetwork& network,
                               const std::string& talker, const std::filesystem::path& cue);

}  // namespace cocktail::attention
