#pragma once

#include <ostream>

#include "studies/attention/plan.hpp"

namespace cocktail::attention {

/// Writes /attention, the folder weights/, and a table of AMI by stage.
void gather(const Settings& settings, const Plan& plan, const engine::Workspace& workspace,
            store::Writer& results, std::ostream& summary);

}  // namespace cocktail::attention
