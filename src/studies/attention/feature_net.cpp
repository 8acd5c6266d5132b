// FeatureNet (Kuo et al. §2.3) and the first phase of training.
#include <ATen/core/grad_mode.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/std_mean.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include "studies/attention/front_end.hpp"
#include "studies/attention/tasks.hpp"
#include "studies/attention/training.hpp"

namespace cocktail::attention {
namespace {

/// Hides cuDNN's remark that it must copy the LSTM's weights into its own order, which costs little.
class IgnoreWarnings final : public c10::WarningHandler {
  void process(const c10::Warning&) override {}
};

at::Tensor at_unit_rms(const at::Tensor& rows) { return rows.mul(rows.square().mean(1, true).rsqrt()); }

/// Two embeddings of unit RMS, turned apart until their cosine is at most 0. Gates can hardly learn to tell
/// nearly equal ones apart, and those do arise: FeatureNet may have learnt little, or get an enrolment clip
/// wrong.
at::Tensor turned_apart(const at::Tensor& pair) {
  // What the two have in common is at right angles to the rest, so the cosine is 0 when both are as long.
  const at::Tensor common = pair.mean(0, true);
  const at::Tensor own = pair.sub(common);
  const double ratio = own[0].norm().div(common.norm()).item<double>();
  return ratio < 1 ? at_unit_rms(own.add(common, ratio)) : pair;
}

class FeatureNet {
 public:
  FeatureNet(FeatureNetSize size, const at::TensorOptions& options, RandomKey key) : size_(size) {
    std::vector<const nn::Parameter*> added;
    const auto add = [&](const std::string& name, std::vector<int64_t> sizes, int64_t fan_in) {
      added.push_back(&parameters.add(
          {.name = name, .sizes = std::move(sizes), .spread = 1 / std::sqrt(static_cast<double>(fan_in))}));
    };
    const int64_t hidden = size.hidden;
    for (int64_t layer = 0; layer < size.layers; ++layer) {
      add(fmt::format("lstm.weight_ih_l{}", layer), {4 * hidden, layer == 0 ? kMelBands : hidden}, hidden);
      add(fmt::format("lstm.weight_hh_l{}", layer), {4 * hidden, hidden}, hidden);
      add(fmt::format("lstm.bias_ih_l{}", layer), {4 * hidden}, hidden);
      add(fmt::format("lstm.bias_hh_l{}", layer), {4 * hidden}, hidden);
    }
    add("embedding.weight", {kEmbeddingSize, hidden}, hidden);
    add("embedding.bias", {kEmbeddingSize}, hidden);
    add("head.weight", {2, kEmbeddingSize}, kEmbeddingSize);
    add("head.bias", {2}, kEmbeddingSize);
    parameters.allocate(options, options);
    parameters.initialise(key);
    for (const nn::Parameter* parameter : added) {
      leaves_.push_back(parameter->value.variable_data().requires_grad_());
      leaves_.back().mutable_grad() = parameter->gradient;
    }
  }

  /// (clip, kEmbeddingSize) at unit RMS, from (clip, frame, band).
  at::Tensor embed(const at::Tensor& mel) const {
    const at::TensorList all = leaves_;
    const size_t recurrent = 4 * size_.layers;
    const at::Tensor zeros = at::zeros({size_.layers, mel.size(0), size_.hidden}, mel.options());
    const auto [outputs, hidden, cell] = at::lstm(mel, {zeros, zeros}, all.slice(0, recurrent), true,
                                                  size_.layers, 0, at::GradMode::is_enabled(), false, true);
    return at_unit_rms(at::linear(outputs.select(1, -1), all[recurrent], all[recurrent + 1]));
  }

  /// A score for each talker.
  at::Tensor classify(const at::Tensor& mel) const {
    return at::linear(embed(mel), leaves_.end()[-2], leaves_.back());
  }

  /// Sets the gradients of the cross-entropy, cut to a norm of at most 1, and returns the loss.
  at::Tensor learn(const at::Tensor& mel, const at::Tensor& talkers) const {
    const at::Tensor gradient = parameters.all().gradient.zero_();
    const at::Tensor loss = at::cross_entropy_loss(classify(mel), talkers);
    loss.backward();
    gradient.div_(gradient.norm().clamp_min(1));
    return loss.detach();
  }

  nn::ParameterSet parameters;

 private:
  FeatureNetSize size_;
  std::vector<at::Tensor> leaves_;
};

/// kFeatureFrames of each clip, from these frames on.
at::Tensor excerpts(const at::Tensor& mel, const at::Tensor& starts) {
  const at::Tensor frames = starts.unsqueeze(1).add(at::arange(kFeatureFrames, starts.options()));
  return mel.gather(1, frames.unsqueeze(2).expand({-1, -1, kMelBands}));
}

/// Outside training, a clip stands for its loudest stretch, so that a pause is never all that is heard.
at::Tensor loudest_excerpts(const at::Tensor& mel) {
  return excerpts(mel, mel.sum(2).unfold(1, kFeatureFrames, 1).sum(2).argmax(1));
}

at::Tensor random_starts(const PhaseSettings& phase, RandomKey key) {
  Random random(key);
  std::vector<int64_t> starts(phase.steps * phase.batch);
  for (int64_t& start : starts) start = static_cast<int64_t>(random.below(kMelFrames - kFeatureFrames + 1));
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

  const FeatureNet network(size, backend->parameter_options(), key.child("weights"));
  const at::Tensor batches = batch_table(split, phase, key.child("batches"), device);
  const at::Tensor starts = random_starts(phase, key.child("starts")).to(device);
  nn::Optimiser optimiser(*backend, network.parameters.all(), learning_rates(phase));
  run_steps(task, optimiser, {}, [&](int64_t) {
    const at::Tensor batch = optimiser.current(batches);
    const at::Tensor clips = mels[0]
                                 .index_select(0, batch[1])
                                 .where(batch[0].eq(0).view({-1, 1, 1}), mels[1].index_select(0, batch[2]));
    optimiser.step(network.learn(excerpts(clips, optimiser.current(starts)), batch[0]));
  });

  const at::NoGradGuard inference;
  int64_t correct = 0;
  for (int64_t talker = 0; talker < 2; ++talker) {
    for (const at::Tensor& clips : mels[talker].narrow(0, split.first_test(talker), split.test).split(32)) {
      correct += network.classify(loudest_excerpts(clips)).argmax(1).eq(talker).sum().item<int64_t>();
    }
  }
  task.output().attribute("/", "accuracy",
                          static_cast<double>(correct) / static_cast<double>(2 * split.test));
  const at::Tensor enrolment = at::cat({mels[0].narrow(0, 0, 1), mels[1].narrow(0, 0, 1)});
  write_tensor(task.output(), "embeddings", turned_apart(network.embed(loudest_excerpts(enrolment))));
  nn::StateDict weights = network.parameters.values();
  weights["mel_mean"] = mean;
  weights["mel_deviation"] = deviation;
  write_weights(task.output(), weights);
}

}  // namespace cocktail::attention
