// The first phase of training, which is FeatureNet's.
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/std_mean.h>
#include <ATen/ops/tensor.h>

#include "models/feature_net.hpp"
#include "models/front_end.hpp"
#include "models/model_file.hpp"
#include "studies/attention/corpus/corpus.hpp"
#include "studies/attention/tasks.hpp"
#include "studies/attention/training/examples.hpp"
#include "studies/attention/training/steps.hpp"

namespace cocktail::attention {
namespace {

/// Hides cuDNN's remark that it must copy the LSTM's weights into its own order, which costs little.
class IgnoreWarnings final : public c10::WarningHandler {
  void process(const c10::Warning&) override {}
};

/// (step, example): the frame at which each example's excerpt begins.
at::Tensor random_starts(int64_t steps, int64_t batch, RandomKey key) {
  Random random(key);
  std::vector<int64_t> starts(steps * batch);
  for (int64_t& start : starts)
    start = static_cast<int64_t>(random.below(models::kMelFrames - models::kFeatureFrames + 1));
  return at::tensor(starts, at::kLong).view({steps, batch});
}

}  // namespace

void FeatureTask::operator()(engine::TaskContext& task) const {
  IgnoreWarnings ignore;
  const c10::WarningUtils::WarningHandlerGuard guard(&ignore);
  const auto backend = nn::make_backend({.gpu = task.gpu()});
  const at::Device device = backend->parameter_options().device();
  std::vector<at::Tensor> mels = corpus_arrays(task, "mel");
  const int64_t talkers = std::ssize(mels);
  // The same clips of each talker, one talker after another.
  const auto of_each = [&](const std::function<at::Tensor(const at::Tensor& clips, int64_t talker)>& pick) {
    std::vector<at::Tensor> parts(talkers);
    for (int64_t talker = 0; talker < talkers; ++talker) parts[talker] = pick(mels[talker], talker);
    return at::cat(parts);
  };
  const auto training_clips = [&](const at::Tensor& clips, int64_t talker) {
    return clips.narrow(0, speech::Split::kFirstTraining, split.training(talker));
  };
  const auto [spread, mean] = at::std_mean(of_each(training_clips), at::IntArrayRef{0, 1});
  const at::Tensor deviation = spread.clamp_min(1e-3);  // Low-pass recordings leave the top bands constant.
  for (at::Tensor& mel : mels) mel = mel.sub(mean).div_(deviation);

  const models::FeatureNetSize size{settings.feature_net.hidden, settings.feature_net.layers};
  const models::FeatureNet network(size, talkers, backend->parameter_options(), key.child("weights"));
  const int64_t steps = settings.training.feature_steps;
  const int64_t examples = settings.training.feature_batch;
  const ClipBank bank(mels, device);
  const at::Tensor batches =
      batch_table(speech::draw_examples(split, steps * examples, key.child("batches")), examples, bank);
  const at::Tensor starts = random_starts(steps, examples, key.child("starts")).to(device);
  nn::Optimiser optimiser(
      *backend, network.parameters.all(),
      learning_rates(Schedule::kOneCycle, steps, settings.training.feature_learning_rate));
  run_steps(task, optimiser, {}, [&](int64_t) {
    const at::Tensor batch = optimiser.current(batches);
    optimiser.step(network.learn(models::excerpts(bank[batch[1]], optimiser.current(starts)), batch[0]));
  });
  if (steps > 0) label_tensor(task.results(), "feature_loss", optimiser.losses(), {"feature_step"});

  const at::NoGradGuard inference;
  int64_t correct = 0;
  models::Model model{.description = {.cue_encoder = models::CueEncoder{size, talkers},
                                      .talkers = {kTalkerNames.begin(), kTalkerNames.end()},
                                      .settings = recorded},
                      .cue_encoder = network.parameters.values()};
  for (int64_t talker = 0; talker < talkers; ++talker) {
    for (const at::Tensor& clips : mels[talker].narrow(0, split.first_test(talker), split.test).split(32))
      correct += network.classify(models::loudest_excerpts(clips.to(device)))
                     .argmax(1)
                     .eq(talker)
                     .sum()
                     .item<int64_t>();
    // Validation clips steer the choice of settings, so they count as read.
    std::ranges::move(read_spans(task.input("corpus", talker), split.first_test(talker)),
                      std::back_inserter(model.description.spans));
  }
  task.results().array("feature_accuracy",
                       std::array{static_cast<double>(correct) / static_cast<double>(talkers * split.test)},
                       {});
  const at::Tensor enrolment =
      of_each([](const at::Tensor& clips, int64_t) { return clips.narrow(0, 0, 1); }).to(device);
  write_tensor(task.output(), "embeddings",
               models::turned_apart(network.embed(models::loudest_excerpts(enrolment))));
  model.cue_encoder["mel_mean"] = mean;
  model.cue_encoder["mel_deviation"] = deviation;
  require_finite(model.cue_encoder);
  task.output().array("weights", models::save_model(model));
}

}  // namespace cocktail::attention
