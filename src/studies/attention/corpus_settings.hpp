#pragma once

#include "studies/attention/settings.hpp"

/// `section` is the sweep's `attention`.
namespace cocktail::attention {

std::array<double, 2> read_trim(const config::Setting& section);
CorpusSettings read_corpus(const config::Setting& section, const Settings& settings);
std::vector<Scene> read_scenes(const config::Setting& section, const std::optional<CorpusSettings>& corpus);

}  // namespace cocktail::attention
