#include "cli/commands.hpp"
#include "cli/network_options.hpp"
#include "studies/networks.hpp"

namespace cocktail::cli {

void add_separate(CLI::App& app, ExitStatus&) {
  const auto request = std::make_shared<attention::Request>();
  CLI::App* command =
      app.add_subcommand("separate", "Write the voice that a trained network attends to in a mixture");
  add_network_options(
      *command, *request,
      {"MIXTURE", "A recording of several talkers at once", "The .wav, .flac or .aiff file to write"});
  command->footer(
      "Example:\n  cocktail separate results party.flac --cue anna.wav -o voice.flac\n"
      "  cocktail separate results party.flac --variant n6k3m3 --attend sp2 -o voice.wav");
  command->callback([request] { studies::networks().separate(*request); });
}

}  // namespace cocktail::cli
