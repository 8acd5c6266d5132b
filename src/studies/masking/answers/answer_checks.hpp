#pragma once

#include <string>

#include "studies/masking/design.hpp"

namespace cocktail::masking {

/// Refuses answers that real listeners do not give: a condition whose false alarms clearly exceed its hits,
/// and two listeners whose ticks agree beyond any chance. `source` names the answers.
void check_answers(const Design& design, const std::string& source);

}  // namespace cocktail::masking
