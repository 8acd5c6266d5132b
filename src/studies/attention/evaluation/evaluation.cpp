// The tasks that test a trained network.
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/tensordot.h>

#include "models/front_end.hpp"
#include "models/unmixing.hpp"
#include "studies/attention/evaluation/trials.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

/// As score(), but with the conditions before the trials.
std::pair<at::Tensor, at::Tensor> score_trials(engine::TaskContext& task,
                                               const models::TrainedNetwork& network, const Test& test,
                                               const std::vector<Condition>& conditions,
                                               models::Unattended unattended, TargetToMasker ratio_db) {
  const std::vector<at::Tensor> scores =
      run_trials(task, test.trials, network.parameter_options(), [&](const TrialBatch& batch, double done) {
        // All subsets of many stages take minutes, which is too long to leave a signal unanswered.
        return score(network, batch, gated_stages(conditions), unattended, ratio_db,
                     [&] { task.progress(done); });
      });
  return {scores[0].transpose(0, 1), scores[1].transpose(0, 1)};
}

/// (trial, source, sample): what `cocktail separate` makes of each mixture, whose sound is `mixed`.
at::Tensor separated(const models::TrainedNetwork& network, const TrialBatch& batch,
                     const at::Tensor& mixed) {
  const at::Tensor mixture = batch.mixture();
  const auto voice = [&](const models::Listening& listening) {
    const at::Tensor mask = models::attended_mask(network, mixture, listening).unsqueeze(-1);
    return models::waveforms_of(mixture.mul(mask), models::kClipSamples);
  };
  const std::vector<at::Tensor> attention = batch.attention(network);
  if (!batch.cues.empty()) return at::stack({voice({attention[0]}), voice({attention[1]})}, 1);
  const at::Tensor first = voice({attention[0], attention[1]});
  return at::stack({first, mixed.sub(first)}, 1);
}

}  // namespace

void EvaluationTask::operator()(engine::TaskContext& task) const {
  const auto [correlation, squared_error] =
      score_trials(task, load_network(task, test.precision), test, conditions, unattended, ratio_db);
  const at::Tensor ami = ami_of(correlation).contiguous();
  store::Dataset& results = task.results();
  label_tensor(results, "correlation", correlation, {"repeat", "condition", "trial", "attended", "source"});
  label_tensor(results, "squared_error", squared_error, {"repeat", "condition", "trial", "attended"});
  label_tensor(results, "ami", ami, {"repeat", "condition", "trial"});
  if (!with_shapley) return;
  const at::Tensor weights = at::tensor(shapley_weights(conditions)).view({-1, std::ssize(conditions)});
  label_tensor(results, "shapley", at::tensordot(weights, ami.to(at::kDouble), {1}, {0}),
               {"repeat", "stage", "trial"});
}

void ProfileTask::operator()(engine::TaskContext& task) const {
  const at::Tensor correlation =
      score_trials(task, load_network(task, test.precision, step), test, conditions, unattended, {}).first;
  label_tensor(task.results(), "profile_ami", ami_of(correlation),
               {"repeat", "profile_step", "profile_condition", "trial"});
}

void SelectivityTask::operator()(engine::TaskContext& task) const {
  models::Model model = load_model(task);
  if (untrained) {
    const auto backend = nn::make_backend({});
    models::Network fresh(model.variant(), false, *backend);
    fresh.layers.initialise(*untrained);
    for (const auto& [name, tensor] : fresh.layers.state()) model.network[name] = tensor;
  }
  const models::TrainedNetwork network(model, {.gpu = task.gpu(), .precision = test.precision});
  const auto measure = [&](const TrialBatch& batch, double) {
    const at::Tensor sounds =
        at::cat({models::spectrogram_of(batch.mixture()).unsqueeze(1), batch.clean()}, 1);
    const int64_t sources = std::ssize(batch.stfts);
    const std::vector<at::Tensor> attention = batch.attention(network);
    const at::Tensor correlation =
        at::empty({sounds.size(0), std::ssize(network.variant().stages), sources, sources}, sounds.options());
    for (int64_t trial = 0; trial < sounds.size(0); ++trial) {
      for (int64_t attended = 0; attended < sources; ++attended) {
        const std::vector<at::Tensor> stages = network.activity(
            sounds[trial], attention[attended].expand({sounds.size(0), -1}).narrow(0, trial, 1));
        for (int64_t stage = 0; stage < std::ssize(stages); ++stage) {
          // A unit's mean holds its gain and bias, which are the same whatever the sound.
          const at::Tensor activity = stages[stage].to(network.parameter_options());
          const at::Tensor courses = activity.sub(activity.mean(2, true));
          correlation[trial][stage][attended].copy_(correlate(courses[0], courses.slice(0, 1), 3));
        }
      }
    }
    return std::vector{correlation};
  };
  label_tensor(task.results(), untrained ? "untrained_selectivity" : "selectivity",
               run_trials(task, test.trials, network.parameter_options(), measure)[0].transpose(0, 1),
               {"repeat", "stage", "trial", "attended", "source"});
}

void SeparationTask::operator()(engine::TaskContext& task) const {
  const models::TrainedNetwork network = load_network(task, test.precision);
  const auto measure = [&](const TrialBatch& batch, double) {
    const at::Tensor mixed = models::waveforms_of(batch.mixture(), models::kClipSamples);
    const at::Tensor voices = separated(network, batch, mixed);
    std::vector<at::Tensor> gains;
    for (const at::Tensor& stft : batch.stfts) {
      const at::Tensor reference = models::waveforms_of(stft, models::kClipSamples);
      gains.push_back(
          si_sdr_db(voices.select(1, std::ssize(gains)), reference).sub(si_sdr_db(mixed, reference)));
    }
    return std::vector{at::stack(gains, 1)};
  };
  label_tensor(task.results(), "si_sdr_improvement",
               run_trials(task, test.trials, network.parameter_options(), measure)[0],
               {"repeat", "trial", "attended"}, "dB");
}

void LikenessTask::operator()(engine::TaskContext& task) const {
  const models::TrainedNetwork network = load_network(task, test.precision);
  const auto measure = [&](const TrialBatch& batch, double) {
    const at::Tensor mixture = models::spectrogram_of(batch.mixture());
    return std::vector{correlate(network.recover(mixture, {network.attend_to_nobody()}).squeeze(1), mixture)};
  };
  label_tensor(task.results(), "mixture_likeness",
               run_trials(task, test.trials, network.parameter_options(), measure)[0], {"repeat", "trial"});
}

void ExampleTask::operator()(engine::TaskContext& task) const {
  const models::TrainedNetwork network = load_network(task, test.precision);
  const auto measure = [&](const TrialBatch& batch, double) {
    const at::Tensor stft = batch.mixture();
    const at::Tensor mixture = models::spectrogram_of(stft);
    const std::vector<at::Tensor> attention = batch.attention(network);
    const at::Tensor attending = network.recover(mixture, attention);
    std::vector<at::Tensor> ways;
    for (const models::Unattended way : unattended) {
      network.recover(mixture, {models::GatedStages(network.variant().stages.size())}, way, {attention[0]},
                      [&](size_t, size_t, const at::Tensor& nobody) {
                        ways.push_back(at::cat({attending, nobody.unsqueeze(1)}, 1));
                      });
    }
    return std::vector{separated(network, batch, models::waveforms_of(stft, models::kClipSamples)),
                       at::stack(ways, -1)};
  };
  const std::vector<at::Tensor> found = run_trials(task, test.trials, network.parameter_options(), measure);
  store::Dataset& results =
      label_front_end(task.results()).scale("attention", std::vector<std::string>{"sp1", "sp2", "nobody"});
  label_tensor(results, "example_audio", found[0][0], {"attended", "sample"});
  std::vector<std::string> dimensions = {"attention", "frequency", "time"};
  if (unattended.size() > 1) dimensions.emplace_back("unattended");
  label_tensor(results, "example_recovered", found[1][0].squeeze(-1), dimensions);
}

}  // namespace cocktail::attention
