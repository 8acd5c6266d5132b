// Runs the attention network for the Python tests and benchmarks.
//
//   network_tool ACTION FILE cpu|cuda bf16|fp32|fp64 tuned|portable THREADS [COUNT]
//
// FILE is a model file, with the tensors of a models::Batch added. These actions replace it with their
// results:
//   learn     the output, the gradients and the running statistics of one training pass
//   name      the same for the voice encoder as it learns alone
//   optimise  the parameters after COUNT steps of Adam, with the rates' factors `gate_factor` and
//   `voice_factor` attend    the outputs with the mean gains, and with attention to `cue_waveforms`
// These print seconds for each of COUNT rounds:
//   train     those of a whole training step, for which many talkers' mixtures are made of `speech`
//   evaluate  those of a pass through all conditions
#include <ATen/ops/randn.h>

#include <iostream>

#include "core/files.hpp"
#include "core/stopwatch.hpp"
#include "models/trained_network.hpp"
#include "nn/devices.hpp"
#include "nn/weights_file.hpp"
#include "studies/attention/evaluation/conditions.hpp"
#include "studies/attention/training/voice_examples.hpp"

namespace cocktail::attention {
namespace {

using models::Model, models::Network;

/// The tensor of this name on the network's device, or an undefined one.
at::Tensor given(const Model& model, const std::string& name, const at::TensorOptions& options) {
  const auto found = model.network.find(name);
  return found == model.network.end() ? at::Tensor() : found->second.to(options);
}

models::Batch batch_of(const Model& model, const at::TensorOptions& options) {
  return {given(model, "input", options),
          given(model, "target", options),
          given(model, "cue", options),
          given(model, "cued", options),
          given(model, "voices", options.dtype(at::kLong)),
          model.network.at("naming_weight").item<double>()};
}

nn::StateDict gradients_and_statistics(const Network& network) {
  nn::StateDict result = network.layers.parameters.gradients();
  result.merge(network.layers.statistics.values());
  return result;
}

nn::StateDict learn(const Network& network, const models::Batch& batch) {
  at::Tensor output;
  network.learn(batch, &output);
  nn::StateDict result = gradients_and_statistics(network);
  result["recovered"] = output.cpu();
  return result;
}

nn::StateDict name_voices(const Network& network, const models::Batch& batch) {
  const models::VoiceEncoder& encoder = *network.voice_encoder;
  models::VoiceEncoder::Pass pass = encoder.embed(network.backend, nn::Tape::Mode::kTraining, batch.cue);
  const at::Tensor loss = encoder.backward(pass, batch.voices, 1);
  nn::StateDict result = gradients_and_statistics(network);
  result.insert({{"embeddings", pass.embeddings.cpu()}, {"loss", loss.cpu()}});
  return result;
}

/// The loss is the sum of the parameters' sines, so that rounding hardly moves the gradients.
nn::StateDict optimise(const Network& network, const Model& model, int steps) {
  const nn::Parameter parameters = network.trainable();
  nn::Optimiser optimiser(network.backend, parameters, learning_rates(Schedule::kConstant, steps, 0.01));
  optimiser.scale_rate_from(network.first_gate_parameter(), model.network.at("gate_factor").item<double>());
  if (network.voice_encoder) {
    optimiser.scale_rate_from(network.voice_encoder->first_parameter(),
                              model.network.at("voice_factor").item<double>());
  }
  for (int step = 0; step < steps; ++step) {
    parameters.gradient.copy_(parameters.value.cos());
    optimiser.step(parameters.value.sin().sum());
  }
  return network.layers.parameters.values();
}

nn::StateDict attend(const models::TrainedNetwork& network, const Model& model) {
  const models::GatedStages all = network.variant().has_gate();
  nn::StateDict result;
  network.recover(given(model, "input", network.parameter_options()), {models::GatedStages(all.size()), all},
                  models::Unattended::kMean, {network.attend_to_cues(model.network.at("cue_waveforms"))},
                  [&](size_t condition, size_t, const at::Tensor& spectrograms) {
                    result[condition == 0 ? "mean" : "attended"] = spectrograms.cpu();
                  });
  return result;
}

/// Prints the seconds per call of each round, once `watched` is ready.
void time_rounds(int rounds, int calls, const at::Tensor& watched, const std::function<void()>& call) {
  for (int round = 0; round < rounds; ++round) {
    const Stopwatch stopwatch;
    for (int i = 0; i < calls; ++i) call();
    watched.sum().item();
    std::cout << stopwatch.seconds() / calls << '\n';
  }
}

std::unique_ptr<Examples> pair_examples(int64_t batch, int64_t steps, const at::TensorOptions& options) {
  const auto clips = [] { return at::randn({64, models::kBins, models::kFrames, 2}); };
  return std::make_unique<PairExamples>(ClipBank({clips(), clips()}, options.device()),
                                        speech::draw_examples({{64, 64}, 0, 1}, steps * batch, RandomKey(1)),
                                        batch, at::randn({2, models::kEmbeddingSize}, options));
}

/// With the default settings. `speech` is (talker, sample).
std::unique_ptr<Examples> voice_examples(const at::Tensor& speech, int64_t batch,
                                         const at::TensorOptions& options, const nn::BackendChoice& choice) {
  std::vector<std::span<const float>> talkers;
  for (const at::Tensor& talker : speech.unbind())
    talkers.emplace_back(talker.data_ptr<float>(), talker.numel());
  const config::Setting defaults = config::Setting::parse("seed: 1")["training"];
  std::unique_ptr<Examples> examples;
  const config::Grid grid(defaults, 1, [&](config::Grid& point) {
    examples = std::make_unique<VoiceExamples>(talkers, config::read<TrainingSettings>(defaults, point),
                                               VoiceExamples::Parts::kAll, batch, RandomKey(1), options,
                                               choice.threads);
  });
  return examples;
}

void time_training(const Network& network, const Model& model, const nn::BackendChoice& choice, int rounds) {
  const at::TensorOptions& options = network.backend.parameter_options();
  const int steps_per_round = options.device().is_cuda() ? 50 : 1;
  const int64_t steps = int64_t{rounds} * steps_per_round;
  const int64_t batch = model.network.at("input").size(0);
  const std::unique_ptr<Examples> examples =
      network.mean_gains ? voice_examples(model.network.at("speech"), batch, options, choice)
                         : pair_examples(batch, steps, options);
  nn::Optimiser optimiser(network.backend, network.trainable(),
                          learning_rates(Schedule::kConstant, steps, 1e-3));
  nn::Replay step(options.device().is_cuda(),
                  [&] { optimiser.step(network.learn(examples->batch(optimiser))); });
  int64_t done = 0;
  time_rounds(rounds, steps_per_round, optimiser.losses(), [&] {
    examples->stage(done++);
    step();
  });
}

void time_evaluation(const models::TrainedNetwork& network, const Model& model, int rounds) {
  const auto conditions =
      gated_stages(make_conditions(network.variant().has_gate(), {.cumulative = true, .single = true}));
  const at::Tensor input = given(model, "input", network.parameter_options());
  const std::vector<at::Tensor> attention = {network.attend_to_talker(0), network.attend_to_talker(1)};
  time_rounds(rounds, 1, input, [&] {
    network.recover(input, conditions, models::Unattended::kOne, attention,
                    [](size_t, size_t, const at::Tensor&) {});
  });
}

void run(const std::vector<std::string>& arguments) {
  nn::configure_torch();
  const std::map<std::string, nn::Precision> precisions = {
      {"bf16", nn::Precision::kBf16}, {"fp32", nn::Precision::kFp32}, {"fp64", nn::Precision::kFp64}};
  const nn::BackendChoice choice{.gpu = arguments.at(2) == "cuda" ? 0 : -1,
                                 .precision = precisions.at(arguments.at(3)),
                                 .portable = arguments.at(4) == "portable",
                                 .threads = [count = std::stoi(arguments.at(5))] { return count; }};
  const std::string& action = arguments[0];
  const int count = arguments.size() > 6 ? std::stoi(arguments[6]) : 0;
  const Model model = models::read_network(arguments[1]);
  const auto save = [&](const nn::StateDict& result) {
    const std::vector<uint8_t> saved = nn::save_weights({result});
    write_file(arguments[1], std::string(saved.begin(), saved.end()));
  };
  if (action == "evaluate") return time_evaluation({model, choice}, model, count);
  if (action == "attend") return save(attend({model, choice}, model));

  const auto backend = nn::make_backend(choice);
  const at::Tensor head = given(model, models::VoiceEncoder::kHeadName, {});
  Network network(model.variant(), true, *backend, head.defined() ? head.size(0) : 0);
  network.layers.load(model.network);
  network.layers.use_running_statistics();
  const models::Batch batch = batch_of(model, backend->parameter_options());
  if (action == "train") return time_training(network, model, choice, count);
  if (action == "optimise") return save(optimise(network, model, count));
  save(action == "name" ? name_voices(network, batch) : learn(network, batch));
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
