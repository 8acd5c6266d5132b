#pragma once

#include <CLI/CLI.hpp>

#include "studies/attention/separation/request.hpp"

namespace cocktail::cli {

/// What a command that plays a sound to a trained network calls its files in its help.
struct NetworkFiles {
  std::string sound_name;
  std::string sound;
  std::string output;
};

/// Adds the arguments and options that fill `request`, which must outlive the command.
void add_network_options(CLI::App& command, attention::Request& request, const NetworkFiles& files);

}  // namespace cocktail::cli
