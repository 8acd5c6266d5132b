// The tasks that test a trained network.
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include "models/front_end.hpp"
#include "models/unmixing.hpp"
#include "studies/attention/tasks.hpp"
#include "studies/attention/trials.hpp"

namespace cocktail::attention {
namespace {

models::TrainedNetwork load(const Test& test, const engine::TaskContext& task) {
  return {
      models::load_model(task.input(2).array<uint8_t>(network_array(test.snapshot)), "the trained network"),
      {.gpu = task.gpu(), .precision = test.precision}};
}

/// Scale-invariant signal-to-distortion ratio (Le Roux et al. 2019) of each waveform.
at::Tensor si_sdr_db(const at::Tensor& estimate, const at::Tensor& reference) {
  const at::Tensor target =
      reference.mul(estimate.mul(reference).sum(-1, true).div(reference.square().sum(-1, true)));
  return target.square().sum(-1).div(estimate.sub(target).square().sum(-1)).log10().mul(10);
}

/// (unattended, attention, frequency, time).
at::Tensor example_recovered(const models::TrainedNetwork& network, const at::Tensor& mixture) {
  const at::Tensor example = at::empty({2, 3, models::kBins, models::kFrames}, network.parameter_options());
  example.narrow(1, 0, 2).copy_(network.recover(mixture, {0, 1}));
  const models::GatedStages none(network.variant().stages.size());
  for (const models::Unattended unattended : {models::Unattended::kOne, models::Unattended::kMean}) {
    network.recover(mixture, {none}, unattended, {0}, [&](size_t, size_t, const at::Tensor& recovered) {
      example[fmt::underlying(unattended)][2].copy_(recovered[0]);
    });
  }
  return example;
}

}  // namespace

void EvaluationTask::operator()(engine::TaskContext& task) const {
  const models::TrainedNetwork network = load(test, task);
  const int64_t trials = std::ssize(test.trials);
  const at::Tensor correlation =
      at::empty({std::ssize(conditions), trials, 2, 2}, network.parameter_options());
  const at::Tensor squared_error =
      at::empty({std::ssize(conditions), trials, 2}, network.parameter_options());
  for_each_batch(task, test.trials, network.parameter_options(), [&](const TrialBatch& at_peak) {
    const TrialBatch batch = at_peak.levelled_for(ratio_db);
    const at::Tensor clean = batch.clean();
    const at::Tensor sources = standardise(clean);
    const auto measure = [&](int64_t condition, int64_t attended, const at::Tensor& recovered) {
      const auto place = [&](const at::Tensor& all) {
        return batch.part_of(all[condition], 0).select(1, attended);
      };
      place(correlation).copy_(sources.mul(standardise(recovered).unsqueeze(1)).sum(-1));
      place(squared_error).copy_(recovered.sub(clean.select(1, attended)).square_().mean({1, 2}));
      // All subsets of many stages take minutes, which is too long to leave a signal unanswered.
      task.progress(static_cast<double>(batch.first) / static_cast<double>(trials));
    };
    // Where the masker is turned up or down, each talker is the target in a mixture of its own.
    using Talkers = std::vector<size_t>;
    for (const Talkers& talkers :
         ratio_db.value_or(0) != 0 ? std::vector<Talkers>{{0}, {1}} : std::vector<Talkers>{{0, 1}})
      network.recover(models::spectrogram_of(batch.mixture(ratio_db, talkers[0])), gated_stages(conditions),
                      unattended, talkers, measure);
  });
  write_tensor(task.output(), "correlation", correlation);
  write_tensor(task.output(), "squared_error", squared_error);
}

void SelectivityTask::operator()(engine::TaskContext& task) const {
  const models::TrainedNetwork network = load(test, task);
  const at::Tensor correlation = at::empty(
      {std::ssize(network.variant().stages), std::ssize(test.trials), 2, 2}, network.parameter_options());
  for_each_batch(task, test.trials, network.parameter_options(), [&](const TrialBatch& batch) {
    const at::Tensor sounds =
        at::cat({models::spectrogram_of(batch.mixture()).unsqueeze(1), batch.clean()}, 1);
    for (int64_t trial = 0; trial < sounds.size(0); ++trial) {
      for (int64_t attended = 0; attended < 2; ++attended) {
        const std::vector<at::Tensor> stages = network.activity(sounds[trial], attended);
        for (int64_t stage = 0; stage < std::ssize(stages); ++stage) {
          // A unit's mean holds its gain and bias, which are the same whatever the sound.
          const at::Tensor activity = stages[stage].to(network.parameter_options());
          const at::Tensor courses = activity.sub(activity.mean(2, true));
          correlation[stage][batch.first + trial][attended].copy_(
              correlate(courses[0], courses.slice(0, 1), 3));
        }
      }
    }
  });
  write_tensor(task.output(), "correlation", correlation);
}

void SeparationTask::operator()(engine::TaskContext& task) const {
  const models::TrainedNetwork network = load(test, task);
  const at::Tensor improvement = at::empty({std::ssize(test.trials), 2}, at::kFloat);
  for_each_batch(task, test.trials, network.parameter_options(), [&](const TrialBatch& batch) {
    const at::Tensor mixture = batch.mixture();
    const at::Tensor mask = models::first_talkers_mask(network, mixture).unsqueeze(-1);
    const at::Tensor mixed = models::waveforms_of(mixture, models::kClipSamples);
    const at::Tensor first = models::waveforms_of(mixture.mul(mask), models::kClipSamples);
    const std::array voices = {first, mixed.sub(first)};
    for (int64_t talker = 0; talker < 2; ++talker) {
      const at::Tensor reference = models::waveforms_of(batch.stfts[talker], models::kClipSamples);
      batch.part_of(improvement, 0)
          .select(1, talker)
          .copy_(si_sdr_db(voices[talker], reference).sub(si_sdr_db(mixed, reference)));
    }
    if (batch.first > 0) return;
    write_tensor(task.output(), "example_audio", at::stack({voices[0][0], voices[1][0]}));
    write_tensor(task.output(), "example_recovered",
                 example_recovered(network, models::spectrogram_of(mixture.slice(0, 0, 1))));
  });
  write_tensor(task.output(), "si_sdr_improvement", improvement);
}

}  // namespace cocktail::attention
