// Phases 2 and 3.
#include <ATen/ops/cat.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>

#include "models/trained_network.hpp"
#include "nn/weights_file.hpp"
#include "studies/attention/corpus/corpus.hpp"
#include "studies/attention/training/steps.hpp"
#include "studies/attention/training/validation.hpp"
#include "studies/attention/training/voice_examples.hpp"

namespace cocktail::attention {
namespace {

/// Adds what a model file says of its training. A pair's FeatureNet trained on the same clips as the network.
models::Model completed(models::Model model, const TrainingTask& training, const engine::TaskContext& task) {
  models::Description& description = model.description;
  if (training.talkers.split) {
    models::Model encoder =
        models::load_model(task.input("features").array<uint8_t>("weights"), "FeatureNet");
    model.cue_encoder = std::move(encoder.cue_encoder);
    description.cue_encoder = encoder.description.cue_encoder;
    description.spans = std::move(encoder.description.spans);
    description.settings = std::move(encoder.description.settings);
  } else {
    description.heard = training.talkers.names;
    // Validation talkers steer the choice of settings, so they count as read.
    for (size_t talker = 0; talker < task.input_count("corpus"); ++talker)
      std::ranges::move(read_spans(task.input("corpus", talker)), std::back_inserter(description.spans));
  }
  std::ranges::copy(training.recorded, std::back_inserter(description.settings));
  return model;
}

/// The mean of the gains for the first clip of each training talker.
at::Tensor mean_gains(const models::TrainedNetwork& network, Voices& voices, size_t talkers) {
  constexpr size_t kAtOnce = 8;
  std::vector<at::Tensor> sums;
  for (size_t first = 0; first < talkers; first += kAtOnce) {
    std::vector<speech::ClipId> cues;
    for (size_t talker = first; talker < std::min(first + kAtOnce, talkers); ++talker)
      cues.push_back({static_cast<int64_t>(talker), 0});
    sums.push_back(network.attend_to_cues(voices.clips(cues)).sum(0, true));
  }
  return at::cat(sums).sum(0).div(static_cast<double>(talkers));
}

nn::Optimiser make_optimiser(const models::Network& network, const TrainingSettings& training,
                             int64_t steps) {
  nn::Muon muon;
  if (training.optimiser == "muon")
    muon = {network.hidden_filters(), training.muon_learning_rate / training.learning_rate};
  nn::Optimiser optimiser(network.backend, network.trainable(),
                          learning_rates(training.schedule, steps, training.learning_rate), std::move(muon));
  const auto rate_from = [&](const nn::Parameter& first, double rate) {
    optimiser.scale_rate_from(first, rate / training.learning_rate);
  };
  if (network.activity_gates) rate_from(network.first_gate_parameter(), training.activity_learning_rate);
  if (network.voice_encoder) {
    rate_from(network.first_gate_parameter(), training.gate_learning_rate);
    rate_from(network.voice_encoder->first_parameter(), training.cue_learning_rate);
  }
  return optimiser;
}

}  // namespace

void TrainingTask::operator()(engine::TaskContext& task) const {
  const TrainingSettings& training = settings.training;
  const std::string phase = on_mixtures ? "mixture" : "clean";
  const int64_t steps = on_mixtures ? training.mixture_steps : training.clean_steps;
  const nn::BackendChoice choice{
      .gpu = task.gpu(), .precision = precision, .threads = [&] { return task.threads(); }};
  const auto backend = nn::make_backend(choice);
  const at::TensorOptions& options = backend->parameter_options();

  Voices voices(task);
  at::Tensor embeddings;
  std::unique_ptr<Examples> examples;
  const RandomKey examples_key = key.child(on_mixtures ? "mixtures" : "clean");
  if (talkers.split) {
    if (on_mixtures) embeddings = map_tensor(task.input("features"), "embeddings").to(options);
    auto pair = std::make_unique<PairExamples>(
        ClipBank(corpus_arrays(task, "stft"), options.device()),
        speech::draw_examples(*talkers.split, steps * training.batch, examples_key), training.batch,
        embeddings);
    if (on_mixtures) pair->leave_uncued(training.uncued, key.child("uncued"));
    examples = std::move(pair);
  } else {
    examples = std::make_unique<VoiceExamples>(
        speech_of(voices, talkers.names.size()), training,
        on_mixtures ? VoiceExamples::Parts::kAll : VoiceExamples::Parts::kTarget, training.batch,
        examples_key, options, choice.threads);
  }

  models::Network network(variant, on_mixtures, *backend, examples->voices());
  network.layers.initialise(key.child("weights"));
  for (const char* earlier : {"clean", "voice-encoder"}) {
    if (task.input_count(earlier) > 0)
      network.layers.load(nn::load_weights(task.input(earlier).array<uint8_t>("state")).tensors);
  }
  network.layers.use_running_statistics();  // Only a frozen network goes on using them.
  const auto current_model = [&] {
    models::Model model{{.variant = variant}, network.layers.state()};
    model.network.erase(models::VoiceEncoder::kHeadName);
    require_finite(model.network);
    if (embeddings.defined()) {
      model.description.talkers = talkers.names;
      model.network["embeddings"] = embeddings.cpu().clone();
    }
    return model;
  };
  const auto finished_model = [&] {
    if (network.mean_gains)
      network.mean_gains->all().value.copy_(
          mean_gains({current_model(), choice}, voices, talkers.names.size()));
    return current_model();
  };
  nn::Optimiser optimiser = make_optimiser(network, training, steps);
  nn::Replay step(task.gpu() >= 0, [&] { optimiser.step(network.learn(examples->batch(optimiser))); });

  // Snapshots and validation scores wait in the state, so that checkpoints hold them.
  Validation validated(validation, steps, training.validations);
  const std::set<int64_t> snapshots = on_mixtures ? settings.profile_steps : std::set<int64_t>();
  const nn::StateDict live = {{"parameters", network.layers.parameters.all().value},
                              {"statistics", network.layers.statistics.all().value}};
  nn::StateDict state = {{"statistics", live.at("statistics")}};
  if (validated.scores.numel() > 0) state["validation"] = validated.scores;
  const auto snapshot = [&](const std::string& part, int64_t at) -> at::Tensor& {
    return state[fmt::format("{}_{}", part, at)];
  };
  for (const int64_t at : snapshots) {
    for (const auto& [part, tensor] : live) snapshot(part, at) = at::zeros_like(tensor);
  }
  if (validated.is_due(0)) validated.measure(task, 0, current_model(), choice);
  const auto take_step = [&](int64_t number) {
    examples->stage(number - 1);
    step();
    if (validated.is_due(number)) validated.measure(task, number, current_model(), choice);
    if (!snapshots.contains(number)) return;
    for (const auto& [part, tensor] : live) snapshot(part, number).copy_(tensor);
  };
  run_steps(task, optimiser, state, take_step, [&] { return validated.latest_loss(); });
  if (steps > 0)
    label_tensor(task.results(), phase + "_loss", optimiser.losses(), {"repeat", phase + "_step"});
  validated.label(task.results());

  store::Writer& out = task.output();
  const models::Model model = finished_model();
  // Controls of the gates share one clean phase, so its file may not describe the variant.
  if (!on_mixtures) return out.array("state", nn::save_weights({model.network}));
  task.results().attribute("parameters", network.parameter_count());
  out.array(network_array(), models::save_model(model));
  out.array("weights", models::save_model(completed(model, *this, task)));
  for (const int64_t at : snapshots) {
    for (const auto& [part, tensor] : live) tensor.copy_(snapshot(part, at));
    out.array(network_array(at), models::save_model(finished_model()));
  }
}

}  // namespace cocktail::attention
