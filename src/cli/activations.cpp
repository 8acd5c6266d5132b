#include <cmath>

#include "cli/commands.hpp"
#include "cli/network_options.hpp"
#include "cli/versions.hpp"
#include "studies/networks.hpp"

namespace cocktail::cli {

void add_activations(CLI::App& app, ExitStatus&) {
  const auto request = std::make_shared<attention::ActivationsRequest>();
  CLI::App* command =
      app.add_subcommand("activations", "Store each stage's activity while a trained network hears a sound");
  add_network_options(*command, *request, {"SOUND", "A recording of any length", "The HDF5 file to write"});
  const auto add_stages = [&](const char* name, std::vector<std::string>& stages, const char* help) {
    command->add_option(name, stages, help)->delimiter(',')->allow_extra_args(false);
  };
  add_stages("--gated", request->gated, "The stages that get attention, such as 1,2. By default, all");
  add_stages("--stages", request->stages, "The stages to store, such as 3,6. By default, all");
  command->add_option("--amplification-db", request->amplification_db,
                      "Amplify the sound by this much. By default it is brought to the level of training");
  command->footer(
      "Without --cue or --attend, no stage gets attention.\n\n"
      "Example:\n  cocktail activations results story.flac --cue anna.wav --stages 3,6 -o activations.h5");
  command->callback([request] {
    constexpr double kMostDb = 200;
    if (const double db = request->amplification_db.value_or(0); std::isnan(db) || std::abs(db) > kMostDb)
      throw UserError("--amplification-db", fmt::format("is {0}; use -{1} to {1}", db, kMostDb));
    request->version = code_version();
    studies::networks().write_activations(*request);
  });
}

}  // namespace cocktail::cli
