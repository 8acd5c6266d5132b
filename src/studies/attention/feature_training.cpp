// The first phase of training, which is FeatureNet's.
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/std_mean.h>
#include <ATen/ops/tensor.h>

#include "models/feature_net.hpp"
#include "models/front_end.hpp"
#include "studies/attention/tasks.hpp"
#include "studies/attention/training.hpp"

namespace cocktail::attention {
namespace {

/// Hides cuDNN's remark that it must copy the LSTM's weights into its own order, which costs little.
class IgnoreWarnings final : public c10::WarningHandler {
  void process(const c10::Warning&) override {}
};

/// Two embeddings of unit RMS, turned apart until their cosine is at most 0. Gates can hardly learn to tell
/// nearly equal ones apart, and those do arise: FeatureNet may have learnt little, or get an enrolment clip
/// wrong.
at::Tensor turned_apart(const at::Tensor& pair) {
  // What the two have in common is at right angles to the rest, so the cosine is 0 when both are as long.
  const at::Tensor common = pair.mean(0, true);
  const at::Tensor own = pair.sub(common);
  const double ratio = own[0].norm().div(common.norm()).item<double>();
  return ratio < 1 ? models::at_unit_rms(own.add(common, ratio)) : pair;
}

at::Tensor random_starts(const PhaseSettings& phase, RandomKey key) {
  Random random(key);
  std::vector<int64_t> starts(phase.steps * phase.batch);
  for (int64_t& start : starts)
    start = static_cast<int64_t>(random.below(models::kMelFrames - models::kFeatureFrames + 1));
  return at::tensor(starts, at::kLong).view({phase.steps, phase.batch});
}

}  // namespace

void FeatureTask::operator()(engine::TaskContext& task) const {
  IgnoreWarnings ignore;
  const c10::WarningUtils::WarningHandlerGuard guard(&ignore);
  const auto backend = nn::make_backend({.gpu = task.gpu()});
  const at::Device device = backend->parameter_options().device();
  std::array<at::Tensor, 2> mels = {map_tensor(task.input(0), "mel"), map_tensor(task.input(1), "mel")};
  const auto training_clips = [&](size_t talker) {
    return mels[talker].narrow(0, Split::kFirstTraining, split.training(talker));
  };
  const auto [spread, mean] =
      at::std_mean(at::cat({training_clips(0), training_clips(1)}), at::IntArrayRef{0, 1});
  const at::Tensor deviation = spread.clamp_min(1e-3);  // Low-pass recordings leave the top bands constant.
  for (at::Tensor& mel : mels) mel = mel.sub(mean).div_(deviation).to(device);

  const models::FeatureNet network(size, std::ssize(mels), backend->parameter_options(),
                                   key.child("weights"));
  const at::Tensor batches = batch_table(split, phase, key.child("batches"), device);
  const at::Tensor starts = random_starts(phase, key.child("starts")).to(device);
  nn::Optimiser optimiser(*backend, network.parameters.all(), learning_rates(phase));
  run_steps(task, optimiser, {}, [&](int64_t) {
    const at::Tensor batch = optimiser.current(batches);
    const at::Tensor clips = mels[0]
                                 .index_select(0, batch[1])
                                 .where(batch[0].eq(0).view({-1, 1, 1}), mels[1].index_select(0, batch[2]));
    optimiser.step(network.learn(models::excerpts(clips, optimiser.current(starts)), batch[0]));
  });

  const at::NoGradGuard inference;
  int64_t correct = 0;
  for (int64_t talker = 0; talker < 2; ++talker) {
    for (const at::Tensor& clips : mels[talker].narrow(0, split.first_test(talker), split.test).split(32)) {
      correct += network.classify(models::loudest_excerpts(clips)).argmax(1).eq(talker).sum().item<int64_t>();
    }
  }
  task.output().attribute("/", "accuracy",
                          static_cast<double>(correct) / static_cast<double>(2 * split.test));
  const at::Tensor enrolment = at::cat({mels[0].narrow(0, 0, 1), mels[1].narrow(0, 0, 1)});
  write_tensor(task.output(), "embeddings", turned_apart(network.embed(models::loudest_excerpts(enrolment))));
  models::Model model{.description = {.cue_encoder = models::CueEncoder{size, std::ssize(mels)},
                                      .talkers = {kTalkerNames.begin(), kTalkerNames.end()},
                                      .settings = settings,
                                      .spans = training_spans(task, split)},
                      .cue_encoder = network.parameters.values()};
  model.cue_encoder["mel_mean"] = mean;
  model.cue_encoder["mel_deviation"] = deviation;
  require_finite(model.cue_encoder);
  task.output().array("weights", models::save_model(model));
}

}  // namespace cocktail::attention
