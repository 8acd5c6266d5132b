#pragma once

#include <ostream>

#include "store/dataset.hpp"
#include "studies/attention/settings.hpp"

/// The study's lines for the terminal.
namespace cocktail::attention {

/// Names each pair whose FeatureNet is no better than chance.
void summarise_study(const Settings& settings, const store::Dataset& results, std::ostream& out);

/// A variant's rows in the table of mean AMI by stage. The first variant's come with the heading.
void summarise_variant(const Settings& settings, const std::string& name, const store::Dataset& results,
                       std::ostream& out);

}  // namespace cocktail::attention
