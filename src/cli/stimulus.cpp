#include <iostream>

#include "cli/commands.hpp"
#include "cluster/launcher.hpp"
#include "core/files.hpp"
#include "experiment/lab.hpp"

namespace cocktail::cli {
namespace {

struct Arguments {
  std::string experiment;
  std::string out;
  std::vector<std::string> overrides;
};

void build(const Arguments& arguments) {
  if (cluster::launch().rank != 0) return;
  const auto root = config::Setting::load(expand_home(arguments.experiment), arguments.overrides);
  const experiment::Experiment built = experiment::build_experiment(experiment::read_settings(root));
  const std::filesystem::path folder = expand_home(arguments.out);
  experiment::write_lab(built, folder);
  experiment::describe(built, std::cout);
  const std::string page = (folder / "index.html").string();
  const experiment::OnlineSettings& online = built.settings.online;
  std::cout << (online.post_url.empty()
                    ? fmt::format("Open {} for each listener, put their files", page)
                    : fmt::format("Put {} on a web server and try it once. Put the files that {} receives",
                                  page, online.post_url))
            << fmt::format(" in {}, and run {}\n", (folder / "answers").string(),
                           (folder / "masking.yaml").string());
}

}  // namespace

void add_stimulus(CLI::App& app, ExitStatus& /*status*/) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command =
      app.add_subcommand("stimulus", "Build a listening experiment: its sounds, checklists and page");
  command->add_option("EXPERIMENT", arguments->experiment, "The experiment's YAML file")->required();
  command->add_option("--out", arguments->out, "The folder for the experiment and its answers")
      ->required()
      ->check([](const std::string& path) { return path.empty() ? "is empty; name a folder" : ""; });
  command->add_option("--set", arguments->overrides, "Override a key of the experiment")
      ->type_name("a.b=VALUE")
      ->allow_extra_args(false);
  command->footer(
      "Example:\n  cocktail stimulus sweeps/listening/experiment.yaml --out lab\n"
      "  cocktail run lab/masking.yaml --out results    # once lab/answers holds answers");
  command->callback([arguments] { build(*arguments); });
}

}  // namespace cocktail::cli
