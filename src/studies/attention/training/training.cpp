#include "studies/attention/training/training.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>

#include "nn/weights_file.hpp"
#include "studies/attention/training/validation.hpp"

namespace cocktail::attention {
namespace {

/// The loss that is shown is the mean over this many.
constexpr int64_t kAveragedSteps = 50;

/// Adds the cue encoder of phase 1, which trained on the same clips as the network.
models::Model completed(models::Model model, const models::TrainingSettings& settings,
                        const store::Reader& features) {
  models::Model encoder = models::load_model(features.array<uint8_t>("weights"), "FeatureNet");
  model.cue_encoder = std::move(encoder.cue_encoder);
  model.description.cue_encoder = encoder.description.cue_encoder;
  model.description.spans = std::move(encoder.description.spans);
  model.description.settings = std::move(encoder.description.settings);
  std::ranges::copy(settings, std::back_inserter(model.description.settings));
  return model;
}

}  // namespace

at::Tensor batch_table(const speech::MixtureTable& examples, int64_t batch, const ClipBank& clips) {
  const at::Tensor places = clips.places_of(examples);
  std::vector<int64_t> targets(examples.size());
  for (size_t row = 0; row < targets.size(); ++row) targets[row] = examples[row][0].talker;
  const at::Tensor rows =
      at::cat({at::tensor(targets, at::kLong).to(places.device()).unsqueeze(1), places}, 1);
  return rows.view({rows.size(0) / batch, batch, rows.size(1)}).transpose(1, 2).contiguous();
}

void run_steps(engine::TaskContext& task, nn::Optimiser& optimiser, nn::StateDict other_state,
               const std::function<void(int64_t)>& step, const std::function<double()>& validation_loss) {
  nn::StateDict state = optimiser.state();
  state.merge(other_state);
  int64_t done = 0;
  if (const auto checkpoint = task.checkpoint()) {
    for (const auto& [name, tensor] : state) tensor.copy_(map_tensor(*checkpoint, name));
    done = checkpoint->attribute<int64_t>("/", "steps");
    optimiser.resume_at(done);
  }
  const auto save = [&](store::Writer& file) {
    for (const auto& [name, tensor] : state) write_tensor(file, name, tensor);
    file.attribute("/", "steps", done);
  };

  // Looking at the loss waits for the GPU, so there it is done only now and then.
  const int64_t steps_per_look = task.gpu() < 0 ? 1 : 50;
  while (done < optimiser.steps()) {
    const int64_t until = std::min(done + steps_per_look, optimiser.steps());
    for (; done < until; ++done) step(done + 1);
    if (!std::isfinite(optimiser.losses()[done - 1].item<double>())) {
      throw std::runtime_error(
          fmt::format("the loss is not finite at step {}; lower the learning rates", done));
    }
    const int64_t first = std::max<int64_t>(done - kAveragedSteps, 0);
    std::string note =
        fmt::format("loss {:.4g}", optimiser.losses().slice(0, first, done).mean().item<double>());
    if (const double loss = validation_loss ? validation_loss() : NAN; !std::isnan(loss))
      note += fmt::format(", validation {:.4g}", loss);
    task.note(note);
    task.progress(static_cast<double>(done) / static_cast<double>(optimiser.steps()), save);
    if (task.may_cut_short()) break;
  }
}

void training_step(const models::Network& network, nn::Optimiser& optimiser, const at::Tensor& batches,
                   const ClipBank& stfts, const at::Tensor& embeddings) {
  const at::Tensor batch = optimiser.current(batches);
  const at::Tensor mixture = stfts[batch[1]];
  const at::Tensor target = models::spectrogram_of(mixture);
  if (!network.attention) return optimiser.step(network.learn(target, target, {}));
  for (int64_t masker = 2; masker < batch.size(0); ++masker) mixture.add_(stfts[batch[masker]]);
  optimiser.step(
      network.learn(models::spectrogram_of(mixture), target, embeddings.index_select(0, batch[0])));
}

void require_finite(const nn::StateDict& state) {
  for (const auto& [name, tensor] : state) {
    if (!std::isfinite(tensor.sum().item<double>()))
      throw std::runtime_error(name + " is not finite; lower the learning rates");
  }
}

void TrainingTask::operator()(engine::TaskContext& task) const {
  const TrainingSettings& training = settings.training;
  const std::string phase = on_mixtures ? "mixture" : "clean";
  const int64_t steps = on_mixtures ? training.mixture_steps : training.clean_steps;
  const nn::BackendChoice choice{
      .gpu = task.gpu(), .precision = precision, .threads = [&] { return task.threads(); }};
  const auto backend = nn::make_backend(choice);
  models::Network network(variant, on_mixtures, *backend);
  network.layers.initialise(key.child("weights"));
  if (task.input_count("clean") > 0)
    network.layers.load(nn::load_weights(task.input("clean").array<uint8_t>("state")).tensors);
  network.layers.use_running_statistics();  // Only a frozen network goes on using them.
  const at::Tensor embeddings =
      on_mixtures ? map_tensor(task.input("features"), "embeddings").to(backend->parameter_options())
                  : at::Tensor();
  const auto current_model = [&] {
    models::Model model{{.variant = variant, .talkers = {kTalkerNames.begin(), kTalkerNames.end()}},
                        network.layers.state()};
    require_finite(model.network);
    if (on_mixtures) model.network["embeddings"] = embeddings.cpu().clone();
    return model;
  };

  const ClipBank stfts(corpus_arrays(task, "stft"), backend->parameter_options().device());
  const at::Tensor batches = batch_table(
      speech::draw_examples(split, steps * training.batch, key.child(on_mixtures ? "mixtures" : "clean")),
      training.batch, stfts);
  nn::Muon muon;
  if (training.optimiser == "muon")
    muon = {network.hidden_filters(), training.muon_learning_rate / training.learning_rate};
  nn::Optimiser optimiser(*backend, network.trainable(),
                          learning_rates(training.schedule, steps, training.learning_rate), std::move(muon));
  nn::Replay step(task.gpu() >= 0, [&] { training_step(network, optimiser, batches, stfts, embeddings); });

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
  const models::Model model = current_model();
  // Controls of the gates share one clean phase, so its file may not describe the variant.
  if (!on_mixtures) return out.array("state", nn::save_weights({model.network}));
  task.results().attribute("parameters", network.layers.parameters.count());
  out.array(network_array(), models::save_model(model));
  out.array("weights", models::save_model(completed(model, recorded, task.input("features"))));
  for (const int64_t at : snapshots) {
    for (const auto& [part, tensor] : live) tensor.copy_(snapshot(part, at));
    out.array(network_array(at), models::save_model(current_model()));
  }
}

}  // namespace cocktail::attention
