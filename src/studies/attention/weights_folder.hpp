#pragma once

#include "engine/study.hpp"
#include "studies/attention/plan.hpp"

/// The folder weights/ of a sweep's output.
namespace cocktail::attention {

inline const std::string kFeatureNetName = "feature_net";

/// weights/[PAIR/]NETWORK[-repeatN].pt.
std::filesystem::path weights_path(const std::filesystem::path& output, const std::string& pair,
                                   const std::string& network, int64_t repeat = 0);

/// Where each network of these plans goes.
std::vector<engine::WeightsFile> weights_files(const std::vector<Plan>& plans);

}  // namespace cocktail::attention
