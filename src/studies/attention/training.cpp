#include "studies/attention/training.hpp"

#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "nn/weights_file.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

/// The rate over its peak, after this part of the steps.
double relative_rate(Schedule schedule, double part) {
  constexpr double kFirst = 1.0 / 25;
  const auto ease = [](double x) { return (1 - std::cos(std::numbers::pi * x)) / 2; };
  if (schedule == Schedule::kConstant) return 1;
  const double rising = schedule == Schedule::kOneCycle ? 0.1 : 0.02;
  if (part < rising) return std::lerp(kFirst, 1, ease(part / rising));
  constexpr double kFalling = 0.7;
  return schedule == Schedule::kOneCycle ? ease((1 - part) / (1 - rising))
                                         : std::min(1.0, (1 - part) / kFalling);
}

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

std::vector<double> learning_rates(const PhaseSettings& phase) {
  std::vector<double> rates(phase.steps, phase.learning_rate);
  for (int64_t step = 0; step < phase.steps; ++step)
    rates[step] *=
        relative_rate(phase.schedule, static_cast<double>(step) / static_cast<double>(phase.steps));
  return rates;
}

at::Tensor batch_table(const Split& split, const PhaseSettings& phase, RandomKey key, at::Device device) {
  return at::tensor(draw_batches(split, phase, key), at::kLong)
      .view({phase.steps, 3, phase.batch})
      .to(device);
}

void run_steps(engine::TaskContext& task, nn::Optimiser& optimiser, nn::StateDict other_state,
               const std::function<void(int64_t)>& step) {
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
    task.progress(static_cast<double>(done) / static_cast<double>(optimiser.steps()), save);
    if (task.may_cut_short()) break;
  }
  write_tensor(task.output(), "loss", optimiser.losses());
}

void training_step(const models::Network& network, nn::Optimiser& optimiser, const at::Tensor& batches,
                   const Stfts& stfts, const at::Tensor& embeddings) {
  const at::Tensor batch = optimiser.current(batches);
  const at::Tensor first = stfts[0].index_select(0, batch[1]);
  const at::Tensor second = stfts[1].index_select(0, batch[2]);
  const at::Tensor target = models::spectrogram_of(first.where(batch[0].eq(0).view({-1, 1, 1, 1}), second));
  optimiser.step(network.attention ? network.learn(models::spectrogram_of(first.add(second)), target,
                                                   embeddings.index_select(0, batch[0]))
                                   : network.learn(target, target, {}));
}

void require_finite(const nn::StateDict& state) {
  for (const auto& [name, tensor] : state) {
    if (!std::isfinite(tensor.sum().item<double>()))
      throw std::runtime_error(name + " is not finite; lower the learning rates");
  }
}

std::vector<models::RecordingSpan> training_spans(const engine::TaskContext& task, const Split& split) {
  std::vector<models::RecordingSpan> spans;
  for (size_t talker = 0; talker < split.clips.size(); ++talker)
    std::ranges::move(read_spans(task.input(talker), split.first_test(talker)), std::back_inserter(spans));
  return spans;
}

void TrainingTask::operator()(engine::TaskContext& task) const {
  const auto backend = nn::make_backend(
      {.gpu = task.gpu(), .precision = precision, .threads = [&] { return task.threads(); }});
  models::Network network(variant, on_mixtures, *backend);
  network.layers.initialise(key.child("weights"));
  if (task.input_count() > 3)
    network.layers.load(nn::load_weights(task.input(3).array<uint8_t>("state")).tensors);
  network.layers.use_running_statistics();  // Only a frozen network goes on using them.
  const at::Tensor embeddings =
      on_mixtures ? map_tensor(task.input(2), "embeddings").to(backend->parameter_options()) : at::Tensor();

  const Stfts stfts = corpus_stfts(task, backend->parameter_options());
  const at::Tensor batches =
      batch_table(split, phase, key.child(on_mixtures ? "mixtures" : "clean"), stfts[0].device());
  nn::Muon muon;
  if (phase.muon_learning_rate)
    muon = {network.hidden_filters(), *phase.muon_learning_rate / phase.learning_rate};
  nn::Optimiser optimiser(*backend, network.trainable(), learning_rates(phase), std::move(muon));
  nn::Replay step(task.gpu() >= 0, [&] { training_step(network, optimiser, batches, stfts, embeddings); });

  // Snapshots wait in the state, so that checkpoints hold them.
  const nn::StateDict live = {{"parameters", network.layers.parameters.all().value},
                              {"statistics", network.layers.statistics.all().value}};
  nn::StateDict state = {{"statistics", live.at("statistics")}};
  const auto snapshot = [&](const std::string& part, int64_t at) -> at::Tensor& {
    return state[fmt::format("{}_{}", part, at)];
  };
  for (const int64_t at : snapshots) {
    for (const auto& [part, tensor] : live) snapshot(part, at) = at::zeros_like(tensor);
  }
  run_steps(task, optimiser, state, [&](int64_t number) {
    step();
    if (!snapshots.contains(number)) return;
    for (const auto& [part, tensor] : live) snapshot(part, number).copy_(tensor);
  });

  store::Writer& out = task.output();
  out.attribute("/", "parameters", network.layers.parameters.count());
  const auto finite_state = [&] {
    nn::StateDict weights = network.layers.state();
    require_finite(weights);
    return weights;
  };
  // Controls of the gates share one clean phase, so its file may not describe the variant.
  if (!on_mixtures) return out.array("state", nn::save_weights({finite_state()}));

  const auto save_network = [&](std::optional<int64_t> at) {
    models::Model model{{.variant = variant, .talkers = {kTalkerNames.begin(), kTalkerNames.end()}},
                        finite_state()};
    model.network["embeddings"] = embeddings.cpu().clone();
    out.array(network_array(at), models::save_model(model));
    return model;
  };
  out.array("weights", models::save_model(completed(save_network({}), settings, task.input(2))));
  for (const int64_t at : snapshots) {
    for (const auto& [part, tensor] : live) tensor.copy_(snapshot(part, at));
    save_network(at);
  }
}

}  // namespace cocktail::attention
