#include "cli/commands.hpp"
#include "cluster/cores.hpp"
#include "studies/networks.hpp"

namespace cocktail::cli {

void add_separate(CLI::App& app, ExitStatus&) {
  const auto request = std::make_shared<attention::SeparationRequest>();
  CLI::App* command =
      app.add_subcommand("separate", "Write the voice that a trained network attends to in a mixture");
  command->add_option("MODEL", request->model.path, "A model file, or a sweep's output folder")->required();
  command->add_option("MIXTURE", request->mixture, "A recording of several talkers at once")->required();
  command->add_option("--variant", request->model.variant,
                      "The network, if the folder has several: n6k3m3, or n6k3m3,learning_rate=0.001");
  CLI::Option* cue =
      command->add_option("--cue", request->cue, "A few seconds of the voice to attend to, speaking alone");
  command->add_option("--attend", request->attend, "For a network trained on a pair, the talker: sp1 or sp2")
      ->excludes(cue);
  command->add_option("-o,--out", request->output, "The .wav, .flac or .aiff file to write")->required();
  command->add_option("--repeat", request->model.repeat, "The training seed, from 0")
      ->check(CLI::NonNegativeNumber);
  command->add_option("--pair", request->model.pair,
                      "The pair of talkers, such as ben+anna, if the sweep had `pairs`");
  command->add_option("--threads", request->threads, "By default, all cores")->check(CLI::Range(1, 1024));
  command->footer(
      "Examples:\n  cocktail separate results party.flac --cue anna.wav -o voice.flac\n"
      "  cocktail separate results party.flac --variant n6k3m3 --attend sp2 -o voice.wav");
  command->callback([request] {
    if (request->threads == 0) request->threads = cluster::claim_cores().count;
    studies::networks().separate(*request);
  });
}

}  // namespace cocktail::cli
