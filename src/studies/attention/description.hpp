#pragma once

#include "store/dataset.hpp"
#include "studies/attention/settings.hpp"

/// The results that are known before any network is trained.
namespace cocktail::attention {

/// The scales that all of the study's groups share. `trials` is the most that any pair has.
store::Dataset shared_scales(const Settings& settings, size_t trials);

store::Dataset describe_variant(const Settings& settings, const models::Variant& variant);

/// The group of a variant's results in scenes, or of the unprocessed mixtures', is this much deeper.
inline const std::string kScenesGroup = "/scenes";
/// The scales of that group, for a variant or for none.
store::Dataset scene_scales(const Settings& settings, const models::Variant* variant);
std::vector<double> scene_ratios_db(const Settings& settings);

/// The conditions of the profile during training.
std::vector<Condition> profile_conditions(const models::Variant& variant);

}  // namespace cocktail::attention
