#include "cli/network_options.hpp"

#include "cluster/cores.hpp"

namespace cocktail::cli {

void add_network_options(CLI::App& command, attention::Request& request, const NetworkFiles& files) {
  // An unset shell variable must not pass for leaving the option out.
  const auto filled = [](const std::string& text) { return text.empty() ? "is empty" : ""; };
  command.add_option("MODEL", request.model.path, "A model file, or a sweep's output folder")->required();
  command.add_option(files.sound_name, request.sound, files.sound)->required();
  command.add_option("--variant", request.model.variant,
                     "The network, if the folder has several: n6k3m3, or n6k3m3,learning_rate=0.001");
  CLI::Option* cue =
      command.add_option("--cue", request.cue, "A few seconds of the voice to attend to, speaking alone")
          ->check(filled);
  command.add_option("--attend", request.attend, "For a network trained on a pair, the talker: sp1 or sp2")
      ->check(filled)
      ->excludes(cue);
  command.add_option("-o,--out", request.output, files.output)->required()->check(filled);
  command.add_option("--repeat", request.model.repeat, "The training seed, from 0")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--pair", request.model.pair,
                     "The pair of talkers, such as ben+anna, if the sweep had `pairs`");
  command.add_option("--threads", request.threads, "By default, all cores")->check(CLI::Range(1, 1024));
  command.parse_complete_callback([&request] {
    if (request.threads == 0) request.threads = cluster::claim_cores().count;
  });
}

}  // namespace cocktail::cli
