// Runs the attention network for the Python tests and benchmarks.
//
//   network_tool ACTION FILE cpu|cuda bf16|fp32|fp64 tuned|portable THREADS [COUNT]
//
// FILE is a model file, with `input`, `target` and `attention` (an embedding for each input) added.
//   learn     replaces FILE with the output, the gradients and the running statistics of one training pass
//   train     prints the seconds that each of COUNT rounds of whole training steps takes per step
//   evaluate  prints the seconds that each of COUNT passes through all conditions takes
#include <ATen/ops/randn.h>

#include <iostream>

#include "core/files.hpp"
#include "models/trained_network.hpp"
#include "nn/devices.hpp"
#include "nn/weights_file.hpp"
#include "studies/attention/settings.hpp"
#include "studies/attention/training/training.hpp"

namespace cocktail::attention {
namespace {

/// Prints the seconds per call of each round, once `watched` is ready.
void time_rounds(int rounds, int calls, const at::Tensor& watched, const std::function<void()>& call) {
  for (int round = 0; round < rounds; ++round) {
    const Stopwatch stopwatch;
    for (int i = 0; i < calls; ++i) call();
    watched.sum().item();
    std::cout << stopwatch.seconds() / calls << '\n';
  }
}

void time_training(const models::Network& network, int64_t batch, int rounds) {
  const at::TensorOptions& options = network.backend.parameter_options();
  const int steps_per_round = options.device().is_cuda() ? 50 : 1;
  const int64_t steps = int64_t{rounds} * steps_per_round;
  const auto clips = [] { return at::randn({64, models::kBins, models::kFrames, 2}); };
  const ClipBank stfts({clips(), clips()}, options.device());
  const at::Tensor embeddings = at::randn({2, models::kEmbeddingSize}, options);
  const at::Tensor batches =
      batch_table(speech::draw_examples({{64, 64}, 0, 1}, steps * batch, RandomKey(1)), batch, stfts);
  nn::Optimiser optimiser(network.backend, network.trainable(),
                          learning_rates(Schedule::kConstant, steps, 1e-3));
  nn::Replay step(options.device().is_cuda(),
                  [&] { training_step(network, optimiser, batches, stfts, embeddings); });
  time_rounds(rounds, steps_per_round, optimiser.losses(), std::ref(step));
}

void run(const std::vector<std::string>& arguments) {
  nn::configure_torch();
  const std::map<std::string, nn::Precision> precisions = {
      {"bf16", nn::Precision::kBf16}, {"fp32", nn::Precision::kFp32}, {"fp64", nn::Precision::kFp64}};
  const nn::BackendChoice choice{.gpu = arguments.at(2) == "cuda" ? 0 : -1,
                                 .precision = precisions.at(arguments.at(3)),
                                 .portable = arguments.at(4) == "portable",
                                 .threads = [count = std::stoi(arguments.at(5))] { return count; }};
  const models::Model model = models::read_network(arguments[1]);
  const nn::StateDict& state = model.network;
  const models::Variant& variant = model.variant();
  if (arguments[0] == "evaluate") {
    const models::TrainedNetwork network(model, choice);
    const auto conditions =
        gated_stages(make_conditions(variant.has_gate(), {.cumulative = true, .single = true}));
    const at::Tensor input = state.at("input").to(network.parameter_options());
    return time_rounds(std::stoi(arguments.at(6)), 1, input, [&] {
      network.recover(input, conditions, models::Unattended::kOne, {0, 1},
                      [](size_t, size_t, const at::Tensor&) {});
    });
  }

  const auto backend = nn::make_backend(choice);
  const auto given = [&](const char* name) { return state.at(name).to(backend->parameter_options()); };
  models::Network network(variant, true, *backend);
  network.layers.load(state);
  network.layers.use_running_statistics();
  if (arguments[0] == "train") {
    time_training(network, state.at("input").size(0), std::stoi(arguments.at(6)));
  } else {
    at::Tensor output;
    network.learn(given("input"), given("target"), given("attention"), &output);
    nn::StateDict result = network.layers.parameters.gradients();
    result.merge(network.layers.statistics.values());
    result["recovered"] = output.cpu();
    const std::vector<uint8_t> saved = nn::save_weights({result});
    write_file(arguments[1], std::string(saved.begin(), saved.end()));
  }
}

}  // namespace
}  // namespace cocktail::attention

int main(int argc, char** argv) {
  try {
    cocktail::attention::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
