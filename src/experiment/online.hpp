#pragma once

#include <string>

#include "config/setting.hpp"

namespace cocktail::experiment {

/// How the page meets a recruiting site and the experimenter's server. Addresses that are not set are empty.
/// None of this is part of the experiment's id, so answers from before and after a change belong together.
struct OnlineSettings {
  /// The names of the link's parameters.
  std::string id_parameter = "PROLIFIC_PID";
  std::string number_parameter = "listener";
  std::string post_url;
  std::string completion_url;
  std::string declined_url;
  std::string screened_out_url;

  bool operator==(const OnlineSettings&) const = default;
};

OnlineSettings read_online(const config::Setting& section);

}  // namespace cocktail::experiment
